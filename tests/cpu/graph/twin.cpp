#include "graph/twin.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "core/graph/private_calls.h"
#include "core/graph/simplify.h"
#include "core/graph/state.h"
#include "core/operations.h"
#include "trial.h"

namespace convfuse::testing {
namespace {

using std::int64_t;

void print(std::ostream& text, Value value) { text << 'v' << value.index; }

template <typename T>
void print(std::ostream& text, const T& value) {
  if constexpr (std::is_enum_v<T>) {
    text << static_cast<int>(value);
  } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string_view>) {
    text << value;
  } else {
    text << '{';
    for (const auto& each : value) print(text << (&each == value.data() ? "" : ","), each);
    text << '}';
  }
}

template <typename... Arguments>
std::string call(const char* name, const Arguments&... arguments) {
  std::ostringstream text;
  text << name;
  (print(text << ' ', arguments), ...);
  return text.str();
}

int64_t extent_of(Dims shape, const Dims& strides) {
  for (int64_t& size : shape) --size;
  return offset_of(shape, strides) + 1;
}

// As a GuardedTensor starts. Reading a NaN of 16 bits loses its payload.
bool is_untouched(float value, Type type) {
  return type == Type::kFloat32 ? std::bit_cast<std::int32_t>(value) == -1 : std::isnan(value);
}

}  // namespace

Value Twin::record(Value value, Exact exact, const std::string& call) {
  calls_ += "\n  v" + std::to_string(value.index) + " = " + call;
  if (graph_.shape(value) != exact.shape) throw std::logic_error("the last shape is wrong:" + calls_);
  exact_[value.index] = std::move(exact);
  return value;
}

Type Twin::next_type() {
  constexpr std::array kTypes = {Type::kFloat32, Type::kBfloat16, Type::kFloat16};
  return mixes_types_ ? kTypes[random_() % kTypes.size()] : Type::kFloat32;
}

Value Twin::input(const Dims& shape, const Data& data) {
  const Dims strides = data.strides.empty() ? strides_for(shape, Layout::kChannelsFirst) : data.strides;
  const Type type = next_type();
  std::vector<float> memory(extent_of(shape, strides), NAN);
  std::vector<float*> places;
  for_each_index(shape, [&](const Dims& index) { places.push_back(&memory[offset_of(index, strides)]); });
  std::uniform_real_distribution<float> uniform(-1.732F, 1.732F);
  for (float* place : places) *place = data.mean + data.spread * uniform(random_);
  for (std::size_t i = 0; i < data.values.size(); ++i) *places[i] = data.values[i];
  for (const float stray : data.strays) *places[random_() % places.size()] = stray;
  Exact exact{shape, {}};
  const double step = nudge_.moves(inputs_.size()) ? nudge_.step : 0;
  for (const float* place : places)
    exact.values.push_back({rounded(*place, type) + step * Nudge::direction(inputs_.size(), exact.values.size()), 0});
  inputs_.push_back({.data = tensors_.emplace_back(memory, type, guard_front_).data()});
  return record(graph_.input(shape, data.strides, data.frozen, type), exact,
                call("input", shape, data.strides, data.frozen, type, data.strays));
}

Value Twin::weight(const Dims& shape, Data data) {
  data.mean = 0;
  data.spread = 1 / std::sqrt(static_cast<float>(count_of({shape.begin() + 1, shape.end()})));
  return input(shape, data);
}

Value Twin::by_channel(Value like, const Data& data) {
  Dims channels(shape(like).size(), 1);
  channels[1] = shape(like)[1];
  return input(channels, data);
}

Value Twin::number(float value) {
  inputs_.push_back({.scalar = value});
  return record(graph_.number(), exact::number(value), call("number", value));
}

Value Twin::constant(float value) {
  return record(graph_.constant(value), exact::number(value), call("constant", value));
}

Value Twin::convolve(Value input, Value weight, const Convolution& convolution) {
  const auto& [transposed, stride, padding, after, dilation, extra, groups] = convolution;
  return record(graph_.convolve(input, weight, convolution), exact::convolve(of(input), of(weight), convolution),
                call("convolve", input, weight, transposed, stride, padding, after, dilation, extra, groups));
}

Value Twin::apply(Op op, Value y) {
  return record(graph_.apply(op, y), exact::apply(op, of(y)), call("apply", name_of(op), y));
}

Value Twin::apply(Op op, Value y, Value operand, double epsilon) {
  return record(graph_.apply(op, y, operand, epsilon), exact::apply(op, of(y), of(operand), epsilon),
                call("apply", name_of(op), y, operand));
}

Value Twin::pool(Value input, const Pool& pool) {
  const auto& [maximum, window, stride, padding, dilation, ceil_mode, count_padding, divisor] = pool;
  return record(graph_.pool(input, pool), exact::pool(of(input), pool),
                call("pool", input, maximum, window, stride, padding, dilation, ceil_mode, count_padding, divisor));
}

Value Twin::reduce(Fold fold, Value input, const Dims& axes, int64_t groups) {
  return record(graph_.reduce(fold, input, axes, groups), exact::reduce(fold, of(input), axes, groups),
                call("reduce", fold, input, axes, groups));
}

Value Twin::softmax(Value input, const Dims& axes) {
  return record(graph_.softmax(input, axes), exact::softmax(of(input), axes), call("softmax", input, axes));
}

Value Twin::log_softmax(Value input, const Dims& axes) {
  return record(graph_.log_softmax(input, axes), exact::log_softmax(of(input), axes), call("log_softmax", input, axes));
}

Value Twin::normalize(Value input, Value mean, Value variance, double epsilon, Value weight, Value bias) {
  Exact y = exact::normalize(of(input), mean == Value{} ? exact::number(0) : of(mean), of(variance), epsilon);
  if (weight != Value{}) y = exact::apply(Op::kMultiply, y, of(weight));
  if (bias != Value{}) y = exact::apply(Op::kAdd, y, of(bias));
  return record(graph_.normalize(input, mean, variance, epsilon, weight, bias), y,
                call("normalize", input, mean, variance, epsilon, weight, bias));
}

Value Twin::join(const std::vector<Value>& parts) {
  std::vector<Exact> all;
  all.reserve(parts.size());
  for (const Value part : parts) all.push_back(of(part));
  return record(graph_.join(parts), exact::join(all), call("join", parts));
}

Value Twin::slice(Value input, int axis, int64_t first, int64_t count, int64_t step) {
  return record(graph_.slice(input, axis, first, count, step), exact::slice(of(input), axis, first, count, step),
                call("slice", input, axis, first, count, step));
}

Value Twin::pad(Value input, const Dims& before, const Dims& after, Border border) {
  return record(graph_.pad(input, before, after, border), exact::pad(of(input), before, after, border),
                call("pad", input, before, after, border));
}

Value Twin::upsample(Value input, const Dims& factors) {
  return record(graph_.upsample(input, factors), exact::upsample(of(input), factors), call("upsample", input, factors));
}

Value Twin::shuffle(Value input, const Dims& factors) {
  return record(graph_.shuffle(input, factors), exact::shuffle(of(input), factors), call("shuffle", input, factors));
}

Value Twin::blend(Value input, int axis, const std::vector<Dims>& sources,
                  const std::vector<std::vector<float>>& weights) {
  graph::Blend::Table table;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    for (std::size_t j = 0; j < sources[i].size(); ++j) table.terms.push_back({sources[i][j], weights[i][j]});
    table.starts.push_back(std::ssize(table.terms));
  }
  return record(graph::blend(graph_, input, axis, std::move(table)), exact::blend(of(input), axis, sources, weights),
                call("blend", input, axis, sources, weights));
}

void Twin::output(Value value, const Dims& strides) {
  const Type type = next_type();
  graph_.output(value, strides, type);
  outputs_.push_back({value, strides.empty() ? strides_for(shape(value), Layout::kChannelsFirst) : strides, type});
  calls_ += "\n  " + call("output", value, strides, type);
}

graph::Nodes Twin::simplified() const { return graph::simplified(graph_.state().builder.nodes(), Device::kCpu); }

bool Twin::has_unusual_values() const {
  const auto unusual = [](const Bounded& x) { return !std::isfinite(x.value + x.error); };
  return std::ranges::any_of(exact_,
                             [&](const auto& entry) { return std::ranges::any_of(entry.second.values, unusual); });
}

double Twin::sharpness() const {
  double share = 0;
  for (const Output& output : outputs_) {
    const std::vector<Bounded>& values = of(output.value).values;
    const auto sharp = [](const Bounded& x) { return !(x.error > 0.01 * (std::abs(x.value) + 0.1)); };
    share += static_cast<double>(std::ranges::count_if(values, sharp)) / static_cast<double>(values.size());
  }
  return share / static_cast<double>(outputs_.size());
}

std::vector<std::vector<float>> Twin::run(const Options& options, const Context& context) const {
  const GraphPlan plan(graph_, options);
  const Guarded<std::byte> workspace(plan.workspace_bytes(), false);
  std::deque<Guarded<std::byte>> packings;
  std::vector<const void*> packed;
  for (const PackedWeight& weight : plan.packed_weights()) {
    plan.pack(packed.size(), inputs_[weight.input].data, packings.emplace_back(weight.bytes, true).data(), context);
    packed.push_back(packings.back().data());
  }
  const auto once = [&] {
    std::deque<GuardedTensor> memory;
    std::vector<float*> pointers;
    pointers.reserve(outputs_.size());
    for (const auto& [value, strides, type] : outputs_)
      pointers.push_back(memory.emplace_back(extent_of(shape(value), strides), type, guard_front_).data());
    plan.run({inputs_, pointers, workspace.data(), packed}, context);
    std::vector<std::vector<float>> results(outputs_.size());
    for (std::size_t i = 0; i < results.size(); ++i) {
      std::vector<float> stored = memory[i].values();
      for_each_index(shape(outputs_[i].value), [&](const Dims& index) {
        results[i].push_back(std::exchange(stored[offset_of(index, outputs_[i].strides)], std::bit_cast<float>(-1)));
      });
      if (!std::ranges::all_of(stored, [&](float value) { return is_untouched(value, outputs_[i].type); }))
        throw std::logic_error("a gap of an output was written");
    }
    return results;
  };
  std::vector<std::vector<float>> results = once();
  const auto same_bits = [](const std::vector<float>& a, const std::vector<float>& b) {
    return std::ranges::equal(std::as_bytes(std::span(a)), std::as_bytes(std::span(b)));
  };
  if (!std::ranges::equal(results, once(), same_bits)) throw std::logic_error("a second run gave other bits");
  return results;
}

std::string Twin::check(const Options& options, const Context& context) const {
  std::ostringstream text;
  text.precision(9);
  text << "on " << options.instruction_set << " with " << options.threads << " threads: ";
  try {
    const std::vector<std::vector<float>> results = run(options, context);
    for (std::size_t output = 0; output < results.size(); ++output) {
      for (std::size_t i = 0; i < results[output].size(); ++i) {
        const Bounded& exact = of(outputs_[output].value).values[i];
        if (exact.admits(results[output][i], outputs_[output].type)) continue;
        text << "element " << i << " of output " << output << " is " << results[output][i] << ", not within "
             << exact.error << " of " << exact.value;
        return text.str() + calls_;
      }
    }
  } catch (const std::exception& error) {
    return text.str() + error.what() + calls_;
  }
  return {};
}

std::string Twin::check_all(Options options) const {
  for (const std::string& instruction_set : instruction_sets()) {
    options.instruction_set = instruction_set;
    if (std::string fault = check(options); !fault.empty()) return fault;
  }
  return {};
}

}  // namespace convfuse::testing
