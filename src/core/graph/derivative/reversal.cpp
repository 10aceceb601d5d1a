#include "core/graph/derivative/reversal.h"

#include <algorithm>
#include <map>
#include <stdexcept>
#include <utility>

#include "core/graph/derivative/sums.h"

namespace convfuse::graph {
namespace {

// A tensor in memory.
struct Stored {
  Location location;
  Extents shape = {};
  Extents strides = {};
  Type type = Type::kFloat32;
};

// What is known so far of one node's gradient.
struct Gradient {
  std::vector<Stored> stored;  // terms from the caller, or from earlier parts
  std::vector<Id> terms;
  std::multimap<Index, Id> pieces;  // terms of some channels, by the first

  [[nodiscard]] bool is_in_part() const { return !terms.empty() || !pieces.empty(); }
  [[nodiscard]] bool exists() const { return is_in_part() || !stored.empty(); }
};

class Reversal final : public Tape {
 public:
  Reversal(const Forward& forward, const Keeping& keeping, const Request& request, const Options& options)
      : forward_(forward),
        keeping_(keeping),
        request_(request),
        options_(options),
        first_output_(forward.nodes().arguments),
        first_saved_(first_output_ + static_cast<int>(request.arriving.size())),
        first_arriving_(first_saved_ + static_cast<int>(keeping.buffer_floats().size())),
        first_asked_(first_arriving_ + static_cast<int>(request.arriving.size())),
        first_carried_(first_asked_ + static_cast<int>(request.asked.size())),
        gradients_(forward.nodes().all.size()) {}

  Backward run() && {
    result_.found.resize(request_.asked.size());
    for (int i = 0; i < std::ssize(request_.arriving); ++i) {
      const Output& output = forward_.nodes().outputs[i];
      const std::optional<Extents>& strides = request_.arriving[i];
      if (!strides || !wants(output.node)) continue;
      Extents shape = forward_[output.node].shape;
      for (int axis = 0; axis < kAxes; ++axis) shape[axis] = (*strides)[axis] == 0 ? 1 : shape[axis];
      gradients_[output.node].stored.push_back({{first_arriving_ + i}, shape, *strides, output.type});
    }
    Id id = forward_.nodes().count();
    for (const Id end : keeping_.part_ends()) {
      while (id > end) visit(--id);
      finish_part(end);
    }
    mark_spent();
    return std::move(result_);
  }

  [[nodiscard]] const Forward& forward() const override { return forward_; }
  Builder& builder() override { return part_.builder; }
  [[nodiscard]] bool wants(Id node) const override { return request_.flows[node]; }
  [[nodiscard]] bool recomputes(Id node) const override { return keeping_.is_recomputed(node); }
  void add(Id node, Id term) override { gradients_[node].terms.push_back(term); }
  void add_to_channels(Id node, Index first, Id term) override { gradients_[node].pieces.emplace(first, term); }
  void defer(std::function<void()> work) override { deferred_.push_back(std::move(work)); }

  Id read(Id node, Reading reading) override {
    const bool held = reading != Reading::kAsItWas && forward_.is_callers(node);
    if (const auto known = part_.read.find({node, held}); known != part_.read.end()) return known->second;
    const Id found = held ? callers(node) : kept(node);
    return part_.read[{node, held}] = found;
  }

 private:
  struct Part {
    Builder builder;
    std::vector<Location> inputs;
    std::vector<Location> outputs;
    std::map<std::pair<Id, bool>, Id> read;
  };

  Id load(const Stored& tensor) {
    part_.inputs.push_back(tensor.location);
    return builder().add(
        {Given{.argument = builder().next_argument(), .strides = tensor.strides, .type = tensor.type}, tensor.shape});
  }

  void store(Id value, const Stored& tensor) {
    part_.outputs.push_back(tensor.location);
    builder().output({expanded(builder(), value, tensor.shape), tensor.strides, tensor.type});
  }

  Id callers(Id id) {
    const Node& node = forward_[id];
    if (const auto* given = node.as<Given>()) return load({{given->argument}, node.shape, given->strides, given->type});
    const Output& output = forward_.nodes().outputs[forward_.output_of(id)];
    return load({{first_output_ + forward_.output_of(id)}, node.shape, output.strides, output.type});
  }

  Id kept(Id id) {
    Node node = forward_[id];
    if (keeping_.is_saved(id)) {
      const auto [buffer, offset] = keeping_.location(id);
      return load({{first_saved_ + buffer, offset}, node.shape, stored_strides(node.shape)});
    }
    if (!keeping_.is_recomputed(id)) throw std::logic_error("a backward pass reads a value that was not kept");
    if (auto* number = std::get_if<Number>(&node.what); number != nullptr && number->argument >= 0)
      part_.inputs.push_back({std::exchange(number->argument, builder().next_argument())});
    for (Id& operand : node.operands) operand = read(operand, Reading::kAsItWas);
    return node.is<Detached>() ? node.operands[0] : builder().add(std::move(node));
  }

  // Takes pieces that do not overlap, and joins them with zeros in the gaps.
  Id take_side_by_side(std::multimap<Index, Id>& pieces, Extents shape) {
    const Index channels = shape[kChannel];
    std::vector<Id> parts;
    for (Index next = 0; next < channels; next += builder().shape(parts.back())[kChannel]) {
      const auto piece = pieces.lower_bound(next);
      shape[kChannel] = (piece == pieces.end() ? channels : piece->first) - next;
      parts.push_back(shape[kChannel] > 0 ? expanded(builder(), builder().constant(0), shape)
                                          : pieces.extract(piece).mapped());
    }
    return builder().join(parts);
  }

  Id take_terms(Id id) {
    Gradient& gradient = gradients_[id];
    while (!gradient.pieces.empty()) gradient.terms.push_back(take_side_by_side(gradient.pieces, forward_[id].shape));
    return sum_of(builder(), std::exchange(gradient.terms, {}));
  }

  Id take_all(Id id) {
    for (const Stored& term : std::exchange(gradients_[id].stored, {})) add(id, load(term));
    return take_terms(id);
  }

  void catch_up() {
    for (const auto& work : std::exchange(deferred_, {})) work();
  }

  void visit(Id id) {
    if (!gradients_[id].exists() || forward_[id].is<Given>()) return;
    if (forward_[id].is<Convolve>()) catch_up();
    pass_back(*this, id, take_all(id));
  }

  void finish_part(Id end) {
    catch_up();
    for (Id id = 0; id < forward_.nodes().count(); ++id) {
      const Node& node = forward_[id];
      const auto* given = node.as<Given>();
      if (given != nullptr && forward_.first_reader(id) >= end && gradients_[id].exists()) {
        const auto asked = std::ranges::find(request_.asked, given->argument, &Asked::argument);
        const auto index = static_cast<int>(asked - request_.asked.begin());
        store(take_all(id), {{first_asked_ + index}, node.shape, asked->strides, given->type});
        result_.found[index] = true;
      } else if (gradients_[id].is_in_part()) {
        const Id sum = take_terms(id);
        const Extents shape = builder().shape(sum);
        const int place = first_carried_ + static_cast<int>(result_.carried_floats.size());
        result_.carried_floats.push_back(volume(shape));
        store(sum, gradients_[id].stored.emplace_back(Stored{{place}, shape, stored_strides(shape)}));
      }
    }
    Part part = std::exchange(part_, {});
    if (part.outputs.empty()) return;
    result_.parts.push_back({std::make_shared<const Routine>(part.builder.nodes(), options_, std::move(part.inputs),
                                                             std::move(part.outputs))});
  }

  void mark_spent() {
    if (result_.parts.empty()) return;
    std::map<int, Backward::Part*> last;
    for (int place = first_saved_; place < first_arriving_; ++place) last[place] = &result_.parts.front();
    for (Backward::Part& part : result_.parts) {
      for (const int place : part.routine->inputs()) {
        if (last.contains(place) || place >= first_carried_) last[place] = &part;
      }
    }
    for (const auto& [place, part] : last) part->spent.push_back(place);
  }

  const Forward& forward_;
  const Keeping& keeping_;
  const Request& request_;
  const Options& options_;
  int first_output_;  // places
  int first_saved_;
  int first_arriving_;
  int first_asked_;
  int first_carried_;
  std::vector<Gradient> gradients_;
  std::vector<std::function<void()>> deferred_;
  Part part_;
  Backward result_;
};

}  // namespace

Backward reverse(const Forward& forward, const Keeping& keeping, const Request& request, const Options& options) {
  return Reversal(forward, keeping, request, options).run();
}

}  // namespace convfuse::graph
