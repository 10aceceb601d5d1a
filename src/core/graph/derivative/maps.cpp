// The derivative of each Op.
#include <stdexcept>

#include "core/graph/derivative/rules.h"
#include "core/graph/derivative/sums.h"

namespace convfuse::graph {
namespace {

using Kind = Slope::Kind;
using Reading = Tape::Reading;

// The terms of one Map, before they are summed to its operands' shapes.
class Terms {
 public:
  Terms(Tape& tape, Id id, Id gradient)
      : tape_(tape),
        builder_(tape.builder()),
        id_(id),
        node_(tape.forward()[id]),
        map_(*node_.as<Map>()),
        g_(gradient) {}

  Id of_y() {
    switch (map_.op) {
      case Op::kAdd:
      case Op::kSubtract:
        return g_;
      case Op::kMultiply:
      case Op::kDivide:
      case Op::kDivideByDeviation:
        return builder_.map(map_.op, g_, a(), map_.epsilon);
      case Op::kMinimum:
      case Op::kMaximum:
        return of_extreme(before_other_bound(), a(), Corner::kPasses);
      case Op::kLeakyRelu:
        return builder_.slope(Kind::kLeaky, {g_, with_the_sign_of_y(), a()});
      case Op::kElu:
        return builder_.slope(Kind::kLeaky, {g_, y(), times(a(), of(Op::kExp, y()))});
      case Op::kRelu:
        return builder_.slope(Kind::kRelu, {g_, tape_.recomputes(id_) ? was(0) : result()});
      case Op::kGelu:
        return builder_.slope(Kind::kGelu, {g_, y()});
      case Op::kGeluTanh:
        return builder_.slope(Kind::kGeluTanh, {g_, y()});
      case Op::kSilu:
        return builder_.slope(Kind::kSilu, {g_, y()});
      case Op::kMish:
        return builder_.slope(Kind::kMish, {g_, y()});
      case Op::kHardswish:
        return builder_.slope(Kind::kHardswish, {g_, y()});
      case Op::kHardsigmoid:
        return above(scaled(builder_, g_, 1.0 / 6), number(3), of(Op::kAbs, y()));
      case Op::kSigmoid:
        return times(times(g_, minus(number(1), result())), result());
      case Op::kTanh:
        return times(g_, minus(number(1), of(Op::kSquare, result())));
      case Op::kSoftplus:
        return times(g_, of(Op::kSigmoid, y()));
      case Op::kSin:
        return times(g_, of(Op::kCos, y()));
      case Op::kCos:
        return times(negated(g_), of(Op::kSin, y()));
      case Op::kExp:
        return times(g_, result());
      case Op::kLog:
        return over(g_, y());
      case Op::kSqrt: {
        const Id term = over(scaled(builder_, g_, 0.5), own_result());
        return map_.corner == Corner::kStops ? builder_.slope(Kind::kRelu, {term, own_result()}) : term;
      }
      case Op::kRsqrt:
        return times(scaled(builder_, g_, -0.5), times(of(Op::kSquare, own_result()), own_result()));
      case Op::kReciprocal:
        return times(negated(g_), of(Op::kSquare, own_result()));
      case Op::kAbs:
        return times(g_, minus(above(number(1), y(), number(0)), above(number(1), number(0), y())));
      case Op::kSquare:
        return times(scaled(builder_, g_, 2), y());
      case Op::kPower:
        return builder_.slope(Kind::kRelu, {times(g_, times(a(), builder_.map(Op::kPower, y(), minus(a(), number(1))))),
                                            of(Op::kAbs, a())});
      case Op::kNormalize:
        break;
    }
    throw std::logic_error("a graph has no such Op");
  }

  Id of_operand() {
    switch (map_.op) {
      case Op::kAdd:
        return g_;
      case Op::kSubtract:
        return negated(g_);
      case Op::kMultiply:
        return times(g_, y());
      case Op::kDivide:
        return times(negated(g_), over(over(y(), a()), a()));
      case Op::kDivideByDeviation: {
        const Id variance = builder_.map(Op::kAdd, a(), number(static_cast<float>(map_.epsilon)));
        return times(scaled(builder_, g_, -0.5), over(own_result(), variance));
      }
      case Op::kMinimum:
      case Op::kMaximum:
        return of_extreme(a(), y(), Corner::kStops);
      case Op::kLeakyRelu:
        return times(g_, builder_.map(Op::kMinimum, y(), number(0)));
      case Op::kElu:
        return times(g_, builder_.map(Op::kElu, builder_.map(Op::kMinimum, y(), number(0)), number(1)));
      case Op::kPower: {  // which is 0 at a base of 0, unless the exponent is negative
        const Id term = times(g_, times(own_result(), of(Op::kLog, y())));
        const Id exempt = builder_.map(Op::kMaximum, of(Op::kAbs, y()), negated(a()));
        return builder_.slope(Kind::kRelu, {term, exempt});
      }
      default:
        throw std::logic_error("this Op has no operand");
    }
  }

 private:
  // For the operand `own`, which gets the whole gradient of a tie at the corner `wins`.
  Id of_extreme(Id own, Id other, Corner wins) {
    const Kind kind = map_.corner == Corner::kUsual ? Kind::kNotBelow
                      : map_.corner == wins         ? Kind::kAtLeast
                                                    : Kind::kAbove;
    return map_.op == Op::kMaximum ? builder_.slope(kind, {g_, own, other}) : builder_.slope(kind, {g_, other, own});
  }

  // Of a clamp's upper bound, the value in front of the lower one, which lies on the same side. Otherwise y.
  Id before_other_bound() {
    const Forward& forward = tape_.forward();
    const Node& inner = forward[node_.operands[0]];
    if (map_.op != Op::kMinimum || !inner.is<Map>() || inner.as<Map>()->op != Op::kMaximum) return y();
    const auto* low = forward[inner.operands[1]].as<Number>();
    const auto* high = forward[node_.operands[1]].as<Number>();
    const bool fixed = low != nullptr && high != nullptr && low->argument < 0 && high->argument < 0;
    const bool alike = fixed && low->constant < high->constant && !forward.is_callers(node_.operands[0]);
    return alike ? tape_.read(inner.operands[0], Reading::kHeld) : y();
  }

  // The result, if it will do: a convolution that follows needs that anyway.
  Id with_the_sign_of_y() {
    const Forward& forward = tape_.forward();
    const auto* slope = forward[node_.operands[1]].as<Number>();
    const bool alike = slope != nullptr && slope->argument < 0 && slope->constant >= 0;
    if (!alike || forward.output_of(id_) >= 0) return y();
    return tape_.recomputes(id_) ? was(0) : own_result();
  }

  Id y() { return tape_.read(node_.operands[0], Reading::kHeld); }
  Id a() { return tape_.read(node_.operands[1], Reading::kHeld); }
  Id result() { return tape_.read(id_, Reading::kHeld); }
  Id own_result() { return tape_.read(id_, Reading::kAsItWas); }
  Id was(std::size_t operand) { return tape_.read(node_.operands[operand], Reading::kAsItWas); }

  Id number(float value) { return builder_.constant(value); }
  Id of(Op op, Id value) { return builder_.map(op, value); }
  Id times(Id first, Id second) { return builder_.map(Op::kMultiply, first, second); }
  Id over(Id first, Id second) { return builder_.map(Op::kDivide, first, second); }
  Id minus(Id first, Id second) { return builder_.map(Op::kSubtract, first, second); }
  Id negated(Id value) { return scaled(builder_, value, -1); }
  Id above(Id value, Id first, Id second) { return builder_.slope(Kind::kAbove, {value, first, second}); }

  Tape& tape_;
  Builder& builder_;
  Id id_;
  const Node& node_;
  const Map& map_;
  Id g_;
};

}  // namespace

void pass_through_map(Tape& tape, Id id, Id gradient) {
  const Node& node = tape.forward()[id];
  Terms terms(tape, id, gradient);
  for (std::size_t i = 0; i < node.operands.size(); ++i) {
    const Id operand = node.operands[i];
    if (!tape.wants(operand)) continue;
    const Id term = i == 0 ? terms.of_y() : terms.of_operand();
    tape.add(operand, summed(tape.builder(), term, node.shape, tape.forward()[operand].shape));
  }
}

}  // namespace convfuse::graph
