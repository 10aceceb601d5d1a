// convfuse._native.cuda: what the Python package and the tests need of the CUDA back end besides its plans.
#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <memory>
#include <stdexcept>
#include <utility>

#include "cuda/backend.h"
#include "cuda/runtime/disk_cache.h"

namespace nb = nanobind;
using namespace nb::literals;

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

// A candidate whose programs can be read and compiled before there is a plan.
struct Draft {
  std::shared_ptr<const Lowered> problem;
  cuda::Proposal proposal;

  // A plan needs the aligned ones in any case.
  [[nodiscard]] std::vector<cuda::Program> programs(bool aligned) const {
    std::vector<cuda::Program> all;
    for (cuda::Sweep& sweep : proposal.design().sweeps) {
      all.push_back(std::move(sweep.program));
      if (!aligned) all.push_back(std::move(sweep.unaligned_program));
    }
    return all;
  }
};

// Those that apply or only await the selftest, in no order.
std::vector<Draft> drafts(const Problem& problem, const cuda::Gpu& gpu, const Options& options) {
  const auto lowered = std::make_shared<const Lowered>(lower(problem));
  std::vector<Draft> all;
  if (lowered->batch == 0) return all;
  for (cuda::Proposal& proposal : cuda::admitted_proposals(*lowered, gpu, options)) {
    const std::string& refusal = proposal.candidate.refusal;
    if (refusal.empty() || refusal == cuda::kAwaitsSelftest) all.push_back({lowered, std::move(proposal)});
  }
  return all;
}

}  // namespace

void bind_cuda(nb::module_& parent) {
  using Unlocked = nb::call_guard<nb::gil_scoped_release>;
  nb::module_ module = parent.def_submodule("cuda");
  nb::class_<cuda::Gpu>(module, "Gpu")
      .def("__init__", [](cuda::Gpu* self, int ordinal) { new (self) cuda::Gpu(cuda::describe_gpu(ordinal)); })
      .def_ro("name", &cuda::Gpu::name)
      .def_ro("capability", &cuda::Gpu::capability)
      .def_ro("multiprocessors", &cuda::Gpu::multiprocessors)
      .def("circumstances", &cuda::circumstances)
      .def("wgmma_refusal", &cuda::wgmma_refusal)
      .def("record_selftest", &cuda::record_selftest, "passed"_a, "lasting"_a = true)
      .def("is_compiled", &cuda::is_compiled, Unlocked())
      .def("precompile", &cuda::precompile, Unlocked());
  module.attr("AWAITS_SELFTEST") = cuda::kAwaitsSelftest;
  module.def("suggest_nvrtc", &cuda::suggest_nvrtc);
  module.def("toolchain", &cuda::toolchain);
  module.def("cache_folder", [] { return nb::bytes(cuda::cache_folder().c_str()); });
  module.def("read_cache",
             [](const std::string& key) { return nb::bytes(cuda::read_cache(key).value_or("").c_str()); });
  module.def("write_cache", &cuda::write_cache, Unlocked());

  nb::class_<cuda::Program>(module, "Program").def_ro("source", &cuda::Program::source);
  nb::class_<Draft>(module, "Draft")
      .def_prop_ro("name", [](const Draft& draft) { return draft.proposal.candidate.name; })
      .def_prop_ro("seconds", [](const Draft& draft) { return draft.proposal.candidate.seconds; })
      .def_prop_ro("awaits_selftest", [](const Draft& draft) { return !draft.proposal.candidate.refusal.empty(); })
      .def("programs", &Draft::programs, Unlocked());
  module.def("drafts", &drafts, Unlocked());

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
