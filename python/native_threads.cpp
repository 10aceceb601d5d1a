// convfuse._native.threads: computes how long a call would take on more cores than the machine has.
#include <nanobind/nanobind.h>
#include <nanobind/stl/vector.h>

#include "cpu/machine/rehearsal.h"

namespace nb = nanobind;
using namespace nb::literals;

namespace convfuse {

void bind_threads(nb::module_& parent) {
  nb::module_ module = parent.def_submodule("threads");
  nb::class_<cpu::RegionTimes>(module, "Region")
      .def_ro("before", &cpu::RegionTimes::before)
      .def_ro("workers", &cpu::RegionTimes::workers)
      .def_ro("units", &cpu::RegionTimes::units)
      .def_prop_ro("span", &cpu::RegionTimes::span);
  nb::class_<cpu::CallTimes>(module, "Times")
      .def_ro("regions", &cpu::CallTimes::regions)
      .def_ro("after", &cpu::CallTimes::after)
      .def("keep_least", &cpu::CallTimes::keep_least, "other"_a);
  module.def("rehearse", [](const nb::callable& call) { return cpu::Rehearsal::record([&] { call(); }); }, "call"_a);
}

}  // namespace convfuse
