// The weight gradient in convfuse._native.
#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <memory>

#include "convfuse/weight_gradient.h"
#include "native.h"

namespace nb = nanobind;
using namespace nb::literals;

namespace convfuse {
namespace {

void construct(WeightGradientPlan* plan, const Problem& problem, const Dims& gradient_strides, const Options& options) {
  new (plan) WeightGradientPlan({problem, gradient_strides}, options);
}

void run_on_cpu(const WeightGradientPlan& plan, Address input, Address gradient, Address weight, Address bias) {
  const Address kept = kept_workspace(plan.workspace_bytes());
  const auto larger = kept == 0 ? std::make_unique_for_overwrite<std::byte[]>(plan.workspace_bytes()) : nullptr;
  plan.run({.input = pointer<float>(input),
            .gradient = pointer<float>(gradient),
            .weight = pointer<float>(weight),
            .bias = pointer<float>(bias),
            .workspace = larger ? larger.get() : pointer<void>(kept)});
}

std::vector<Candidate> list_candidates(const Problem& problem, const Dims& gradient_strides, const Options& options) {
  return weight_gradient_candidates({problem, gradient_strides}, options);
}

}  // namespace

void bind_gradient(nb::module_& module) {
  using Unlocked = nb::call_guard<nb::gil_scoped_release>;
  nb::class_<WeightGradientPlan>(module, "WeightGradientPlan")
      .def("__init__", &construct, "problem"_a, "gradient_strides"_a, "options"_a)
      .def_prop_ro("algorithm", &WeightGradientPlan::algorithm)
      .def_prop_ro("workspace_bytes", &WeightGradientPlan::workspace_bytes)
      .def("run_on_cpu", &run_on_cpu, "input"_a, "gradient"_a, "weight"_a, "bias"_a, Unlocked());
  module.def("weight_gradient_candidates", &list_candidates, "problem"_a, "gradient_strides"_a, "options"_a);
}

}  // namespace convfuse
