// convfuse._native.cuda: what the Python package and the tests need of the CUDA back end besides its plans.
#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <stdexcept>

#include "cuda/backend.h"

namespace nb = nanobind;

namespace convfuse {
namespace {

// The launches of one candidate on the first GPU, without compiling them.
std::vector<cuda::Sweep> sweeps(const Problem& problem, const std::string& name) {
  const Lowered lowered = lower(problem);
  for (const cuda::Proposal& proposal : cuda::proposals(lowered, cuda::describe_gpu(0), true)) {
    if (proposal.candidate.name == name && proposal.design) return proposal.design().sweeps;
  }
  throw std::invalid_argument("no candidate that applies is named '" + name + "'");
}

}  // namespace

void bind_cuda(nb::module_& parent) {
  using Unlocked = nb::call_guard<nb::gil_scoped_release>;
  nb::module_ module = parent.def_submodule("cuda");
  nb::class_<cuda::Gpu>(module, "Gpu")
      .def("__init__", [](cuda::Gpu* self, int ordinal) { new (self) cuda::Gpu(cuda::describe_gpu(ordinal)); })
      .def_ro("name", &cuda::Gpu::name)
      .def_ro("capability", &cuda::Gpu::capability)
      .def("wgmma_allowed", &cuda::wgmma_allowed)
      .def("record_selftest", &cuda::record_selftest);
  module.attr("AWAITS_SELFTEST") = cuda::kAwaitsSelftest;
  module.def("suggest_nvrtc", &cuda::suggest_nvrtc);
  module.def("toolchain", &cuda::toolchain);

  nb::class_<cuda::Sweep>(module, "Sweep")
      .def_prop_ro("source", [](const cuda::Sweep& sweep) { return sweep.program.source; })
      .def_prop_ro("blocks", [](const cuda::Sweep& sweep) { return sweep.shape.blocks; })
      .def_prop_ro("threads", [](const cuda::Sweep& sweep) { return sweep.shape.threads; })
      .def_prop_ro("shared_bytes", [](const cuda::Sweep& sweep) { return sweep.shape.shared_bytes; });
  module.def("sweeps", &sweeps);
  nb::class_<cuda::Compiled>(module, "Compiled")
      .def_prop_ro("image", [](const cuda::Compiled& self) { return nb::bytes(self.image.data(), self.image.size()); })
      .def_ro("log", &cuda::Compiled::log);
  module.def("compile", &cuda::compile, Unlocked());
}

}  // namespace convfuse
