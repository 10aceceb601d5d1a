// A box of a node in memory, and the loops that walk such boxes.
#pragma once

#include <algorithm>
#include <array>

#include "core/types.h"
#include "cpu/graph/geometry.h"

namespace convfuse::cpu {

struct View {
  Box box = {};
  float* data = nullptr;       // the box's first element
  Extents strides = {};        // 0 along an axis on which the node has one element
  Type type = Type::kFloat32;  // of any other, `data` is only an address

  [[nodiscard]] bool empty() const { return graph::volume(sizes(box)) == 0; }
  [[nodiscard]] Index offset(int axis, Index element) const { return (element - box[axis].begin) * strides[axis]; }
  // Of a box inside this one, or of one that is broadcast from it.
  [[nodiscard]] float* at(const Box& inner) const {
    Index sum = 0;
    for (int axis = 0; axis < kAxes; ++axis) sum += offset(axis, inner[axis].begin);
    return static_cast<float*>(advanced(data, sum, type));
  }
};

struct Loop {
  Index count = 1;
  Index from = 0;
  Index to = 0;
};

// Nested loops over a source and a destination, in no particular order.
class Loops {
 public:
  // Joins a loop to one that it continues or that continues it.
  void add(Loop loop) {
    if (loop.count == 1) return;
    for (int i = 0; i < size_; ++i) {
      const Loop other = loops_[i];
      const bool inside = continues(loop, other);
      if (!inside && !continues(other, loop)) continue;
      loops_[i] = loops_[--size_];
      const Loop& inner = inside ? loop : other;
      add({.count = loop.count * other.count, .from = inner.from, .to = inner.to});
      return;
    }
    loops_[size_++] = loop;
  }

  // Removes the loop that passes `test` with the least `key`. Without one, it returns a loop of one turn.
  template <typename Test, typename Key>
  Loop take(Test test, Key key) {
    int best = -1;
    for (int i = 0; i < size_; ++i) {
      if (test(loops_[i]) && (best < 0 || key(loops_[i]) < key(loops_[best]))) best = i;
    }
    if (best < 0) return {};
    const Loop found = loops_[best];
    loops_[best] = loops_[--size_];
    return found;
  }
  template <typename Test>
  Loop take(Test test) {
    return take(test, [](const Loop& loop) { return -loop.count; });
  }
  // The one that moves least through the source.
  Loop take_nearest() {
    return take([](const Loop&) { return true; }, [](const Loop& loop) { return std::abs(loop.from); });
  }

  // Calls `body(from, to)` with the offsets of each turn, in the destination's order.
  template <typename Body>
  void for_each(Body body) {
    for (int i = 1; i < size_; ++i) {
      for (int j = i; j > 0 && loops_[j].to < loops_[j - 1].to; --j) std::swap(loops_[j], loops_[j - 1]);
    }
    std::array<Index, kMost> turns = {};
    for (Index from = 0, to = 0;;) {
      body(from, to);
      int i = 0;
      for (; i < size_ && ++turns[i] == loops_[i].count; ++i) {
        turns[i] = 0;
        from -= (loops_[i].count - 1) * loops_[i].from;
        to -= (loops_[i].count - 1) * loops_[i].to;
      }
      if (i == size_) return;
      from += loops_[i].from;
      to += loops_[i].to;
    }
  }

 private:
  static constexpr int kMost = 2 * kAxes;

  static bool continues(const Loop& inner, const Loop& outer) {
    return outer.from == inner.from * inner.count && outer.to == inner.to * inner.count;
  }

  std::array<Loop, kMost> loops_;
  int size_ = 0;
};

}  // namespace convfuse::cpu
