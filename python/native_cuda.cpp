// convfuse._native.cuda: what the Python package and the tests need of the CUDA back end besides its plans.
#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <utility>

#include "core/graph/simplify.h"
#include "core/graph/state.h"
#include "cuda/backend.h"
#include "cuda/graph/itinerary.h"
#include "cuda/runtime/disk_cache.h"

namespace nb = nanobind;
using namespace nb::literals;

namespace convfuse {
namespace {

struct ConvolutionLaunch {
  std::string source;
  cuda::LaunchShape shape;
};

// The launches that make up one candidate's convolution on the first GPU, without compiling them.
std::vector<ConvolutionLaunch> convolutions(const Problem& problem, const std::string& name) {
  const cuda::Layer lowered{lower(problem)};
  for (const cuda::Proposal& proposal : cuda::proposals(lowered, cuda::describe_gpu(0), true)) {
    if (proposal.candidate.name != name || !proposal.design) continue;
    const cuda::Design design = proposal.design();
    std::vector<ConvolutionLaunch> found;
    for (const cuda::Launch& launch : design.launches) {
      if (launch.entry == "convolve") found.push_back({design.modules[launch.module].aligned.source, launch.shape});
    }
    return found;
  }
  throw std::invalid_argument("no candidate that applies is named '" + name + "'");
}

// A candidate whose code can be read and compiled before there is a plan.
struct Draft {
  std::shared_ptr<const cuda::Layer> problem;
  cuda::Proposal proposal;

  // A plan needs the aligned ones in any case.
  [[nodiscard]] std::vector<cuda::Code> codes(bool aligned) const {
    std::vector<cuda::Code> all;
    for (cuda::Module& module : proposal.design().modules) {
      all.push_back(std::move(module.aligned));
      if (!aligned) all.push_back(std::move(module.unaligned));
    }
    return all;
  }

  // The aligned code of each launch, with the packing first.
  [[nodiscard]] std::vector<std::string> sources() const {
    cuda::Design design = proposal.design();
    if (design.pack) design.launches.insert(design.launches.begin(), *design.pack);
    std::vector<std::string> all(design.launches.size());
    std::ranges::transform(design.launches, all.begin(),
                           [&](const cuda::Launch& launch) { return design.modules[launch.module].aligned.source; });
    return all;
  }
};

// Those that apply or only await the selftest, in no order.
std::vector<Draft> drafts(const Problem& problem, const cuda::Gpu& gpu, const Options& options) {
  const auto lowered = std::make_shared<const cuda::Layer>(cuda::Layer{lower(problem)});
  std::vector<Draft> all;
  if (lowered->batch == 0) return all;
  for (cuda::Proposal& proposal : cuda::admitted_proposals(*lowered, gpu, options)) {
    const std::string& refusal = proposal.candidate.refusal;
    if (refusal.empty() || refusal == cuda::kAwaitsSelftest) all.push_back({lowered, std::move(proposal)});
  }
  return all;
}

template <auto kOf>
auto of_each_leg(const cuda::Itinerary& itinerary) {
  std::vector<decltype(kOf(itinerary.legs.front()))> all(itinerary.legs.size());
  std::ranges::transform(itinerary.legs, all.begin(), kOf);
  return all;
}

// What a GraphPlan would do, before anything is compiled.
cuda::Itinerary itinerary(const Graph& graph, const cuda::Gpu& gpu, const Options& options) {
  return cuda::make_itinerary(graph::simplified(graph.state().builder.nodes(), Device::kCuda), gpu, options);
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
      .def("ptxas_log", &cuda::ptxas_log, Unlocked())
      .def("precompile", &cuda::precompile, Unlocked());
  module.attr("AWAITS_SELFTEST") = cuda::kAwaitsSelftest;
  module.def("suggest_nvrtc", &cuda::suggest_nvrtc);
  module.def("toolchain", &cuda::toolchain);
  module.def("cache_folder", [] { return nb::bytes(cuda::cache_folder().c_str()); });
  module.def("read_cache",
             [](const std::string& key) { return nb::bytes(cuda::read_cache(key).value_or("").c_str()); });
  module.def("write_cache", &cuda::write_cache, Unlocked());

  nb::class_<cuda::Code>(module, "Code").def_ro("source", &cuda::Code::source);
  nb::class_<Draft>(module, "Draft")
      .def_prop_ro("name", [](const Draft& draft) { return draft.proposal.candidate.name; })
      .def_prop_ro("seconds", [](const Draft& draft) { return draft.proposal.candidate.seconds; })
      .def_prop_ro("awaits_selftest", [](const Draft& draft) { return !draft.proposal.candidate.refusal.empty(); })
      .def("codes", &Draft::codes, Unlocked())
      .def("sources", &Draft::sources, Unlocked());
  module.def("drafts", &drafts, Unlocked());

  nb::class_<cuda::Itinerary>(module, "Itinerary")
      .def_ro("awaits_selftest", &cuda::Itinerary::awaits_selftest)
      .def_prop_ro("legs", &of_each_leg<cuda::describe>)
      .def_prop_ro("seconds", &of_each_leg<cuda::estimated_seconds>)
      .def("codes", &cuda::Itinerary::codes, Unlocked());
  module.def("itinerary", &itinerary, Unlocked());

  nb::class_<ConvolutionLaunch>(module, "Convolution")
      .def_ro("source", &ConvolutionLaunch::source)
      .def_prop_ro("blocks", [](const ConvolutionLaunch& self) { return self.shape.blocks; })
      .def_prop_ro("threads", [](const ConvolutionLaunch& self) { return self.shape.threads; })
      .def_prop_ro("shared_bytes", [](const ConvolutionLaunch& self) { return self.shape.shared_bytes; });
  module.def("convolutions", &convolutions);
  nb::class_<cuda::Compiled>(module, "Compiled")
      .def_prop_ro("image", [](const cuda::Compiled& self) { return nb::bytes(self.image.data(), self.image.size()); })
      .def_ro("log", &cuda::Compiled::log);
  module.def("compile", &cuda::compile, Unlocked());
}

}  // namespace convfuse
