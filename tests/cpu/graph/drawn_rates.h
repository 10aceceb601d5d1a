#pragma once

#include <vector>

#include "cpu/machine/rates.h"
#include "draw.h"

namespace convfuse::testing {

// While it lives, small graphs are scheduled as large ones would be.
class DrawnRates {
 public:
  explicit DrawnRates(Draw& draw) {
    for (const Rate& rate : rates_.entries()) saved_.push_back(*rate.value);
    if (!draw.one_in(3)) rates_.band_cache_share = draw.one_in(2) ? 1e-4 : 3e-3;
    if (!draw.one_in(3)) rates_.near_move_cycles = rates_.far_move_cycles = draw.one_in(3) ? 0 : 1e4;
    if (!draw.one_in(3)) rates_.least_cycles_per_worker = 1;
  }
  DrawnRates(const DrawnRates&) = delete;
  DrawnRates& operator=(const DrawnRates&) = delete;
  ~DrawnRates() {
    for (std::size_t i = 0; i < saved_.size(); ++i) *rates_.entries()[i].value = saved_[i];
  }

 private:
  cpu::Rates& rates_ = static_cast<cpu::Rates&>(rates_of(Device::kCpu));
  std::vector<double> saved_;
};

}  // namespace convfuse::testing
