// Graph and GraphPlan in convfuse._native. A Value is its index, and -1 stands for none.
#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "convfuse/graph_plan.h"
#include "native.h"

namespace nb = nanobind;
using namespace nb::literals;

template <>
struct nanobind::detail::type_caster<convfuse::Value> {
  NB_TYPE_CASTER(convfuse::Value, const_name("int"))

  bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    return try_cast(source, value.index, false);
  }
  static handle from_cpp(convfuse::Value source, rv_policy /*policy*/, cleanup_list* /*cleanup*/) noexcept {
    return PyLong_FromLong(source.index);
  }
};

namespace convfuse {
namespace {

Value convolve(Graph& graph, Value input, Value weight, bool transposed, Dims stride, Dims padding, Dims padding_after,
               Dims dilation, Dims output_padding, std::int64_t groups, Type factor_type) {
  return graph.convolve(input, weight,
                        {.transposed = transposed,
                         .stride = std::move(stride),
                         .padding = std::move(padding),
                         .padding_after = std::move(padding_after),
                         .dilation = std::move(dilation),
                         .output_padding = std::move(output_padding),
                         .groups = groups},
                        factor_type);
}

Value pool(Graph& graph, Value input, bool maximum, Dims window, Dims stride, Dims padding, Dims dilation,
           bool ceil_mode, bool count_padding, std::int64_t divisor) {
  return graph.pool(input, {.maximum = maximum,
                            .window = std::move(window),
                            .stride = std::move(stride),
                            .padding = std::move(padding),
                            .dilation = std::move(dilation),
                            .ceil_mode = ceil_mode,
                            .count_padding = count_padding,
                            .divisor = divisor});
}

template <typename T>
std::vector<T*> pointers(const nb::list& addresses) {
  std::vector<T*> all;
  all.reserve(addresses.size());
  for (const nb::handle address : addresses) all.push_back(pointer<T>(nb::cast<Address>(address)));
  return all;
}

void run(const GraphPlan& plan, const nb::list& inputs, const nb::list& outputs, Address workspace,
         const nb::list& packed, Address stream) {
  std::vector<Operand> operands;
  operands.reserve(inputs.size());
  for (const nb::handle input : inputs) operands.push_back(operand_of(input));
  const auto results = pointers<float>(outputs);
  const auto weights = pointers<const void>(packed);
  const nb::gil_scoped_release unlocked;
  plan.run({.inputs = operands, .outputs = results, .workspace = pointer<void>(workspace), .packed = weights},
           {.stream = pointer<void>(stream)});
}

void pack(const GraphPlan& plan, std::size_t which, Address weight, Address packed, Address stream) {
  plan.pack(which, pointer<float>(weight), pointer<void>(packed), {.stream = pointer<void>(stream)});
}

void bind_builder(nb::module_& module) {
  nb::enum_<Fold>(module, "Fold")
      .value("sum", Fold::kSum)
      .value("mean", Fold::kMean)
      .value("minimum", Fold::kMinimum)
      .value("maximum", Fold::kMaximum)
      .value("variance", Fold::kVariance)
      .value("log_sum_exp", Fold::kLogSumExp);
  nb::enum_<Border>(module, "Border")
      .value("zeros", Border::kZeros)
      .value("reflect", Border::kReflect)
      .value("replicate", Border::kReplicate)
      .value("circular", Border::kCircular);
  nb::class_<Graph>(module, "Graph")
      .def(nb::init<>())
      .def("input", &Graph::input, "shape"_a, "strides"_a = Dims(), "frozen"_a = false, "type"_a = Type::kFloat32)
      .def("number", &Graph::number)
      .def("constant", &Graph::constant, "value"_a)
      .def("convolve", &convolve, "input"_a, "weight"_a, "transposed"_a = false, "stride"_a = Dims(),
           "padding"_a = Dims(), "padding_after"_a = Dims(), "dilation"_a = Dims(), "output_padding"_a = Dims(),
           "groups"_a = 1, "factor_type"_a = Type::kFloat32)
      .def("apply", nb::overload_cast<Op, Value>(&Graph::apply), "op"_a, "y"_a)
      .def("apply", nb::overload_cast<Op, Value, Value, double>(&Graph::apply), "op"_a, "y"_a, "operand"_a,
           "epsilon"_a = 0.0)
      .def("pool", &pool, "input"_a, "maximum"_a, "window"_a, "stride"_a = Dims(), "padding"_a = Dims(),
           "dilation"_a = Dims(), "ceil_mode"_a = false, "count_padding"_a = true, "divisor"_a = 0)
      .def("reduce", &Graph::reduce, "fold"_a, "input"_a, "axes"_a, "groups"_a = 1)
      .def("softmax", &Graph::softmax, "input"_a, "axes"_a)
      .def("log_softmax", &Graph::log_softmax, "input"_a, "axes"_a)
      .def("normalize", &Graph::normalize, "input"_a, "mean"_a, "variance"_a, "epsilon"_a, "weight"_a = -1,
           "bias"_a = -1)
      .def("join", &Graph::join, "parts"_a)
      .def("slice", &Graph::slice, "input"_a, "axis"_a, "first"_a, "count"_a, "step"_a = 1)
      .def("pad", &Graph::pad, "input"_a, "before"_a, "after"_a, "border"_a = Border::kZeros)
      .def("upsample", &Graph::upsample, "input"_a, "factors"_a)
      .def("shuffle", &Graph::shuffle, "input"_a, "factors"_a)
      .def("output", &Graph::output, "value"_a, "strides"_a = Dims(), "type"_a = Type::kFloat32)
      .def("shape", &Graph::shape, "value"_a);
}

void bind_graph_plan(nb::module_& module) {
  using Unlocked = nb::call_guard<nb::gil_scoped_release>;
  nb::class_<PackedWeight>(module, "PackedWeight")
      .def_ro("input", &PackedWeight::input)
      .def_ro("convolution", &PackedWeight::convolution)
      .def_ro("bytes", &PackedWeight::bytes)
      .def_ro("format", &PackedWeight::format);
  nb::class_<Choice>(module, "Choice")
      .def_ro("convolution", &Choice::convolution)
      .def_ro("algorithm", &Choice::algorithm)
      .def_ro("candidates", &Choice::candidates);
  nb::class_<GraphPlan>(module, "GraphPlan")
      .def(nb::init<const Graph&, const Options&>(), Unlocked())
      .def_prop_ro("workspace_bytes", &GraphPlan::workspace_bytes)
      .def_prop_ro("packed_weights", &GraphPlan::packed_weights, nb::rv_policy::copy)
      .def("choices", &GraphPlan::choices, "with_candidates"_a = false, Unlocked())
      .def("pack", &pack, Unlocked())
      .def("run", &run);
}

}  // namespace

void bind_graph(nb::module_& module) {
  bind_builder(module);
  bind_graph_plan(module);
}

}  // namespace convfuse
