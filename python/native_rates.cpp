// convfuse._native.rates: the cost models' coefficients for the command that fits them, and the caches for tests.
#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <vector>

#include "core/rates.h"
#include "cpu/machine/caches.h"

namespace nb = nanobind;
using namespace nb::literals;

namespace convfuse {

void bind_rates(nb::module_& parent) {
  nb::module_ module = parent.def_submodule("rates");
  module.attr("HEADING") = kRatesHeading;
  module.attr("FORMAT") = kRatesFormat;
  nb::enum_<RateSource>(module, "Source")
      .value("fitted", RateSource::kFitted)
      .value("counted", RateSource::kCounted)
      .value("published", RateSource::kPublished)
      .value("assumed", RateSource::kAssumed)
      .value("policy", RateSource::kPolicy);
  // No other thread may be planning while a value is set.
  nb::class_<Rate>(module, "Rate")
      .def_ro("name", &Rate::name)
      .def_ro("source", &Rate::source)
      .def_prop_rw(
          "value", [](const Rate& rate) { return *rate.value; },
          [](const Rate& rate, double value) { *rate.value = value; });
  module.def(
      "table",
      [](Device device) {
        const auto entries = rates_of(device).entries();
        return std::vector<Rate>(entries.begin(), entries.end());
      },
      "device"_a);

  nb::class_<cpu::Caches>(module, "Caches")
      .def_prop_ro("core_bytes", &cpu::Caches::core_bytes)
      .def("shared_bytes", &cpu::Caches::shared_bytes, "threads"_a);
  module.def("read_caches", &cpu::read_caches, "folder"_a);
}

}  // namespace convfuse
