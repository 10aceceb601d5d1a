#include "cpu/machine/rehearsal.h"

#include <algorithm>
#include <chrono>
#include <memory>
#include <stdexcept>
#include <utility>

#include "cpu/machine/tickets.h"

namespace convfuse::cpu {

double RegionTimes::span() const {
  Tickets tickets(std::ssize(units), workers);
  std::vector<double> ends(workers);
  for (Index ticket = 0;;) {
    const auto first_free = std::ranges::min_element(ends);
    if (!tickets.take(ticket, first_free - ends.begin())) return std::max(std::ranges::max(ends), idle);
    *first_free += units[ticket];
  }
}

void CallTimes::keep_least(const CallTimes& other) {
  const auto count = [](const RegionTimes& region) { return region.units.size(); };
  if (!std::ranges::equal(regions, other.regions, {}, count, count))
    throw std::runtime_error("the calls of a rehearsal must all do the same work");
  const auto lesser = [](double a, double b) { return std::min(a, b); };
  for (std::size_t i = 0; i < regions.size(); ++i) {
    RegionTimes& region = regions[i];
    region.before = lesser(region.before, other.regions[i].before);
    region.idle = lesser(region.idle, other.regions[i].idle);
    std::ranges::transform(region.units, other.regions[i].units, region.units.begin(), lesser);
  }
  after = lesser(after, other.after);
}

CallTimes Rehearsal::record(const std::function<void()>& call) {
  Rehearsal rehearsal;
  const auto restore = [outer = std::exchange(current, &rehearsal)](Rehearsal* /*ended*/) { current = outer; };
  const std::unique_ptr<Rehearsal, decltype(restore)> guard(&rehearsal, restore);
  rehearsal.lap();
  call();
  rehearsal.times_.after = rehearsal.lap();
  return std::move(rehearsal.times_);
}

void Rehearsal::run(Index workers, const std::function<void()>& task) {
  if (in_region_) {
    task();
    return;
  }
  RegionTimes& region =
      times_.regions.emplace_back(RegionTimes{.before = lap(), .workers = std::max<Index>(workers, 1), .units = {}});
  in_region_ = true;
  tickets_ = nullptr;
  do {
    took_ = false;
    lap();
    task();
    const double seconds = lap();
    if (took_ || region.workers == 1) {
      region.units.push_back(seconds);
    } else {
      region.idle = seconds;
    }
  } while (took_);
  in_region_ = false;
}

bool Rehearsal::admit(const void* tickets, const std::function<bool()>& draw) {
  if (in_region_ && tickets_ == nullptr) tickets_ = tickets;
  if (!in_region_ || tickets != tickets_) return draw();
  if (RegionTimes& region = times_.regions.back(); region.workers == 1) {
    region.units.push_back(lap());
    return draw();
  }
  if (took_) return false;
  took_ = draw();
  return took_;
}

// The seconds since the last lap.
double Rehearsal::lap() {
  const double now = std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
  return now - std::exchange(last_, now);
}

}  // namespace convfuse::cpu
