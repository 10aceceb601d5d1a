// The nodes that only move elements: Remap, Join and Shuffle.
#pragma once

#include "cpu/graph/task.h"

namespace convfuse::cpu {

// Copies between any strides. With `stream`, adjacent elements go past the cache.
void copy_loops(const Kernels& kernels, const float* from, float* to, Loops loops, bool stream);
// At most one of the two has 16 bits.
void copy_box(const Kernels& kernels, const View& from, const View& to, const Box& box, bool stream);

// The strides of a slice's view, and the view's first element.
Extents slice_strides(const graph::Node& node, const Extents& operand);
float* slice_data(const graph::Node& node, const View& operand, const Box& box);

// It passes over any operand of a Join that lies in its place already.
std::unique_ptr<Task> move_task(const Part& part, int slot, bool stream);

}  // namespace convfuse::cpu
