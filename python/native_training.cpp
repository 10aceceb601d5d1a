// A graph's private calls and its Derivative in convfuse._native. A Value is its index, and -1 stands for none.
#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/vector.h>

#include <utility>
#include <vector>

#include "core/checks.h"
#include "core/graph/derivative/derivative.h"
#include "core/graph/private_calls.h"
#include "native.h"

namespace nb = nanobind;
using namespace nb::literals;

namespace convfuse {
namespace {

using graph::Backward;
using graph::Derivative;
using graph::Extents;
using graph::Routine;
using Unlocked = nb::call_guard<nb::gil_scoped_release>;

int blend(Graph& graph, int value, int axis, std::vector<Index> starts, const std::vector<Index>& sources,
          const std::vector<float>& weights) {
  if (sources.size() != weights.size()) refuse("sources and weights must have the same length");
  graph::Blend::Table table{.starts = std::move(starts), .terms = {}};
  for (std::size_t k = 0; k < sources.size(); ++k) table.terms.push_back({sources[k], weights[k]});
  return graph::blend(graph, {value}, axis, std::move(table)).index;
}

void run(const Routine& routine, const nb::list& inputs, const nb::list& outputs, Address workspace) {
  std::vector<Operand> operands;
  for (const nb::handle input : inputs) operands.push_back(operand_of(input));
  std::vector<float*> results;
  for (const nb::handle output : outputs) results.push_back(pointer<float>(nb::cast<Address>(output)));
  const nb::gil_scoped_release unlocked;
  routine.run(operands, results, pointer<void>(workspace));
}

Backward backward(const Derivative& derivative, const std::vector<std::optional<Extents>>& arriving,
                  const std::vector<std::pair<int, Extents>>& pairs) {
  std::vector<graph::Asked> asked;
  asked.reserve(pairs.size());
  for (const auto& [argument, strides] : pairs) asked.push_back({argument, strides});
  return derivative.backward(arriving, asked);
}

void bind_private_calls(nb::module_& module) {
  nb::enum_<graph::Corner>(module, "Corner")
      .value("usual", graph::Corner::kUsual)
      .value("passes", graph::Corner::kPasses)
      .value("stops", graph::Corner::kStops);
  module.def(
      "detach", [](Graph& graph, int value) { return graph::detach(graph, {value}).index; }, "graph"_a, "value"_a);
  module.def("copy", [](Graph& graph, int value) { return graph::copy(graph, {value}).index; }, "graph"_a, "value"_a);
  module.def(
      "apply_at_corner",
      [](Graph& graph, graph::Corner corner, Op op, int y, int operand) {
        return graph::apply_at_corner(graph, corner, op, {y}, {operand}).index;
      },
      "graph"_a, "corner"_a, "op"_a, "y"_a, "operand"_a = -1);
  module.def("blend", &blend, "graph"_a, "value"_a, "axis"_a, "starts"_a, "sources"_a, "weights"_a);
}

}  // namespace

void bind_training(nb::module_& module) {
  bind_private_calls(module);
  nb::class_<Routine>(module, "Routine")
      .def_prop_ro("workspace_bytes", &Routine::workspace_bytes)
      .def("choices", &Routine::choices, "with_candidates"_a = false, Unlocked())
      .def("run", &run);
  nb::class_<Backward::Part>(module, "BackwardPart")
      .def_ro("plan", &Backward::Part::routine)
      .def_prop_ro("inputs", [](const Backward::Part& part) { return part.routine->inputs(); })
      .def_prop_ro("outputs", [](const Backward::Part& part) { return part.routine->outputs(); })
      .def_ro("spent", &Backward::Part::spent);
  nb::class_<Backward>(module, "Backward")
      .def_ro("parts", &Backward::parts, nb::rv_policy::copy)
      .def_ro("found", &Backward::found)
      .def_ro("carried", &Backward::carried_floats);
  nb::class_<Derivative>(module, "Derivative")
      .def(nb::init<const Graph&, const std::vector<int>&, Options>(), Unlocked())
      .def_prop_ro("forward", &Derivative::forward)
      .def_prop_ro("saved", &Derivative::saved_floats)
      .def_prop_ro("differentiable", &Derivative::differentiable)
      .def_prop_ro("held_inputs", &Derivative::held_inputs)
      .def_prop_ro("held_outputs", &Derivative::held_outputs)
      .def("backward", &backward, "gradients"_a, "asked"_a, Unlocked());
}

}  // namespace convfuse
