#include "cuda/graph/layers.h"

#include <algorithm>
#include <map>
#include <utility>

#include "core/graph/layers.h"
#include "cuda/graph/expression.h"
#include "cuda/launch/costs.h"
#include "cuda/launch/members.h"

namespace convfuse::cuda {
namespace {

using graph::kChannel;
using graph::Node;
using std::to_string;

Strides strides_of(const Extents& strides) { return {strides[0], strides[1], {strides[2], strides[3], strides[4]}}; }

// The same axis with its crop moved into the phases, so that tiles begin at multiples of their size.
void remove_crop(Axis& axis) {
  for (Phase& phase : axis.phases) {
    const Index positions = floor_div(phase.residue - axis.crop, axis.output_step);
    phase.residue -= axis.crop + positions * axis.output_step;
    phase.first_offset -= positions;
  }
  axis.crop = 0;
  std::ranges::sort(axis.phases, {}, &Phase::residue);
}

// Writes the programs of a layer's tail, and gives their operands slots.
class TailWriter {
 public:
  TailWriter(const Nodes& nodes, const std::function<Home(Id)>& home, DrainedLayer& result)
      : nodes_(nodes), home_(home), layer_(result.layer), operands_(result.operands) {}

  // Neighbouring steps stay together, so that their shifts and scales fold.
  Program chain(const std::vector<Run>& runs) {
    Program program{.type = ""};
    Steps steps;
    const auto add = [&](const Program& link) {
      program.type += (program.type.empty() ? "" : ", ") + link.type;
      program.instructions += link.instructions;
    };
    const auto add_steps = [&] {
      if (!steps.empty()) add({chain_type(layer_, steps), instructions_of(steps)});
      steps.clear();
    };
    for (const Run& run : runs) {
      const std::vector<Id> operands = run.operands(nodes_);
      if (run.is_step(nodes_)) {
        steps.push_back(step(*nodes_[run.nodes[0]].as<graph::Map>(), operands.empty() ? -1 : operands[0]));
        continue;
      }
      add_steps();
      Program link = formula(run);
      for (const Id operand : operands) link.type += ", " + held(operand);
      add({"FormulaStep<" + link.type + ">", link.instructions});
    }
    add_steps();
    program.type = "Chain<" + program.type + ">";
    return program;
  }

  Program across(const Run& run) {
    Program program = formula(run);
    for (const Id operand : run.operands(nodes_)) {
      const bool uniform = nodes_[operand].shape[kChannel] == 1;
      program.type += ", AcrossOperand<Config, " + held(operand) + (uniform ? ", true>" : ", false>");
      program.instructions += uniform ? 0 : 1;
    }
    program.type = "AcrossFormula<Config, " + program.type + ">";
    return program;
  }

 private:
  Pointwise step(const graph::Map& map, Id operand) {
    Pointwise step{.op = map.op, .strides = {}, .epsilon = map.epsilon, .slot = static_cast<int>(operands_.size())};
    if (operand >= 0 && nodes_[operand].is<graph::Number>()) {
      step.kind = OperandKind::kScalar;
    } else if (operand >= 0) {
      step.strides = strides_of(graph::without_idle_strides(nodes_[operand].shape, home_(operand).strides));
      step.type = home_(operand).type;
      step.kind = step.strides.spatial == std::array<Index, 3>{} ? OperandKind::kChannel : OperandKind::kTensor;
    }
    operands_.push_back(operand);
    layer_.passes.front().steps.push_back(step);
    return step;
  }

  std::string held(Id operand) {
    const Pointwise loaded = step({}, operand);
    return std::string("Step<Hold, Operand::") + (loaded.kind == OperandKind::kScalar ? "kScalar, " : "kChannel, ") +
           to_string(loaded.slot) + ", " + type_name(loaded.type) + ">";
  }

  // Defines a struct for device/formula.cuh.
  Program formula(const Run& run) {
    Program program{"Formula" + to_string(formulas_++)};
    std::map<Id, std::string> names = {{run.input, "y"}};
    std::string text = "struct " + program.type + " {\n  static CONVFUSE_INLINE auto of(const auto& y";
    for (const Id operand : run.operands(nodes_)) {
      const std::string name = 'a' + to_string(names.size());
      text += ", const auto& " + name;
      names[operand] = name + "()";
    }
    text += ") {\n";
    const Index channels = nodes_[run.input].shape[kChannel];
    for (const Id id : run.nodes) {
      const Node& node = nodes_[id];
      std::vector<std::string> operands(node.operands.size());
      std::ranges::transform(node.operands, operands.begin(), [&](Id operand) { return names.at(operand); });
      const std::string name = 'v' + to_string(names.size());
      text += "    const auto " + name + " = ";
      if (const auto* map = node.as<graph::Map>()) {
        text += map_text(*map, operands) + ";\n";
        const Index sharers = node.shape[kChannel] == channels ? 1 : ceil_div(channels, 4);
        program.instructions += instructions_of(map->op) / static_cast<double>(sharers);
      } else {
        text += std::string("across<") + fold_name(node.as<graph::Reduce>()->fold) + ", " + to_string(channels) + ">(" +
                operands[0] + ");\n";
        program.instructions += 1;
      }
      names[id] = name;
    }
    layer_.tail->formulas += text + "    return " + names[run.nodes.back()] + ";\n  }\n};\n\n";
    return program;
  }

  const Nodes& nodes_;
  const std::function<Home(Id)>& home_;
  Layer& layer_;
  std::vector<Id>& operands_;
  int formulas_ = 0;
};

Pooling pooling_of(const graph::Window& window) {
  Pooling pooling{.window = {window.axes[0].size, window.axes[1].size, window.axes[2].size}, .maximum = window.maximum};
  if (!window.maximum) pooling.divisor = window.divisor != 0 ? window.divisor : pooling.volume();
  return pooling;
}

}  // namespace

DrainedLayer make_layer(const Nodes& nodes, const Drain& drain, const std::function<Home(Id)>& home, Pass sinks) {
  const Node& node = nodes[drain.convolution];
  std::vector<graph::Placed> placed;
  placed.reserve(node.operands.size());
  for (const Id operand : node.operands)
    placed.push_back({nodes[operand].shape, home(operand).strides, home(operand).type});
  DrainedLayer result{{lower(graph::problem_of(*node.as<graph::Convolve>(), placed, Layout::kChannelsFirst))}, {}};
  Layer& layer = result.layer;
  const Extents& shape = nodes[drain.result].shape;
  const Home output = sinks.stores ? home(drain.result) : Home{.strides = graph::dense(shape, Layout::kChannelsFirst)};
  layer.output = strides_of(sinks.stores ? layer_strides(shape, output.strides).value() : output.strides);
  layer.output_type = output.type;
  layer.passes = {std::move(sinks)};
  Tail& tail = layer.tail.emplace();
  if (drain.pool) {
    tail.pooling = pooling_of(*nodes[*drain.pool].as<graph::Window>());
    std::ranges::for_each(layer.axes, remove_crop);
  }
  if (drain.across) tail.across = {.keeps_channels = shape[kChannel] > 1};

  TailWriter writer(nodes, home, result);
  tail.steps = writer.chain(drain.steps);
  if (drain.pool) tail.pooling->steps = writer.chain(drain.pooled_steps);
  if (drain.across) tail.across->formula = writer.across(*drain.across);
  return result;
}

}  // namespace convfuse::cuda
