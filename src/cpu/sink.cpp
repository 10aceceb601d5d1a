#include "cpu/sink.h"

#include <algorithm>

namespace convfuse::cpu {
namespace {

// The stride from one pixel to the next, if it is the same everywhere, and otherwise -1.
Index pixel_stride(const Lowered& problem, const Strides& strides) {
  Index step = -1;
  Index pixels = 1;
  for (int axis = 2; axis >= 0; --axis) {
    const Index size = problem.axes[axis].output_size;
    if (size == 1) continue;
    if (step < 0) step = strides.spatial[axis];
    if (strides.spatial[axis] != step * pixels) return -1;
    pixels *= size;
  }
  return step < 0 ? 1 : step;
}

Index offset_of(const Strides& strides, const Channels& channels) {
  return channels.sample * strides.batch + channels.first * strides.channel;
}

}  // namespace

Sink::Sink(const Destination& destination, float* scratch)
    : to_(destination),
      kernels_(*destination.kernels),
      buffer_(scratch),
      operands_(scratch + kBufferFloats),
      channel_rows_(to_.output != nullptr &&
                    (to_.problem->output.channel != 1 || to_.problem->all_out_channels() == 1)) {}

Sink::~Sink() {
  if (to_.stream) kernels_.fence();
}

// Calls `body(offset, step, done, count)` for each stretch of the pixels that is evenly spaced in a tensor.
template <typename Body>
void Sink::for_each_line(const Strides& strides, Index pixel, Index length, Body body) const {
  if (const Index step = pixel_stride(*to_.problem, strides); step >= 0) {
    body(pixel * step, step, 0, length);
    return;
  }
  const Index width = to_.problem->axes[2].output_size;
  const Index height = to_.problem->axes[1].output_size;
  for (Index done = 0; done < length;) {
    const Index row = (pixel + done) / width;
    const Index x = (pixel + done) % width;
    const Index count = std::min(length - done, width - x);
    const auto& steps = strides.spatial;
    body(row / height * steps[0] + row % height * steps[1] + x * steps[2], steps[2], done, count);
    done += count;
  }
}

void Sink::expect(const Channels& channels, std::span<const Piece> pieces, Prefetcher& prefetcher) const {
  if (!to_.prefetch) return;
  const auto add = [&](const float* tensor, const Strides& strides) {
    for (const Piece& piece : pieces) {
      for_each_line(strides, piece.pixel, piece.length, [&](Index offset, Index step, Index, Index count) {
        prefetcher.add(tensor + offset_of(strides, channels) + offset, channels.count, strides.channel, count, step);
      });
    }
  };
  for (const Program::Stage& stage : to_.program->stages()) {
    if (stage.arguments.operand_varies) add(to_.call->operands[stage.step->slot].data, stage.step->strides);
  }
  if (to_.output != nullptr && !to_.stream) add(to_.output, to_.problem->output);
}

void Sink::put_pixels(const Channels& channels, float* values, Index pitch, std::span<const Piece> pieces) {
  if (channel_rows_) {
    for (Index first = 0; first < channels.count; first += kernels_.lanes) {
      const Index count = std::min(kernels_.lanes, channels.count - first);
      put_as_rows({channels.sample, channels.first + first, count}, values + first, pitch, pieces);
    }
    return;
  }
  const Index most = kBufferFloats / pitch;
  for (const Piece& piece : pieces) {
    for (Index done = 0; done < piece.length; done += most) {
      const Index rows = std::min(most, piece.length - done);
      const bool zeros = piece.from == Piece::kZeros;
      if (zeros) std::fill_n(buffer_, rows * pitch, 0.0F);
      float* data = zeros ? buffer_ : values + (piece.from + done) * pitch;
      finish(channels, {data, pitch, rows, channels.count, false}, piece.pixel + done);
    }
  }
}

// Transposes pieces into one row for each channel, joining those that are adjacent in the output.
void Sink::put_as_rows(const Channels& channels, const float* values, Index pitch, std::span<const Piece> pieces) {
  const Index row_pitch = kBufferFloats / kernels_.lanes - kLineFloats;
  const Index capacity = row_pitch - kMaxLanes;
  Values rows{.data = buffer_, .pitch = row_pitch, .rows = channels.count};
  Index pixel = 0;
  const auto flush = [&] {
    if (rows.columns > 0) finish(channels, rows, pixel);
    rows.columns = 0;
  };
  for (const Piece& piece : pieces) {
    const Index part = piece.length <= capacity ? piece.length : even_part(piece.length, capacity);
    for (Index done = 0; done < piece.length; done += part) {
      const Index count = std::min(part, piece.length - done);
      if (piece.pixel + done != pixel + rows.columns || rows.columns + count > capacity) {
        flush();
        pixel = piece.pixel + done;
      }
      float* to = buffer_ + rows.columns;
      if (piece.from == Piece::kZeros) {
        for (Index row = 0; row < rows.rows; ++row) std::fill_n(to + row * row_pitch, count, 0.0F);
      } else {
        kernels_.copy({.from = values + (piece.from + done) * pitch,
                       .from_row = 1,
                       .from_column = pitch,
                       .to = to,
                       .to_row = row_pitch,
                       .rows = rows.rows,
                       .columns = count,
                       .spill = true});
      }
      rows.columns += count;
    }
  }
  flush();
}

void Sink::put_run(Index sample, Index channel, float* values, Index pixel, Index length) {
  constexpr Index kMost = kBufferFloats / 3;
  for (Index done = 0; done < length; done += kMost) {
    finish({sample, channel, 1}, {values + done, kMost, 1, std::min(kMost, length - done), true}, pixel + done);
  }
}

void Sink::revisit(const Channels& channels, Index pixel, Index length) {
  constexpr Index kMostFloats = kBufferFloats / 3;
  const Index most_channels = channel_rows_ ? 1 : kMostFloats;
  for (Index first = 0; first < channels.count; first += most_channels) {
    const Channels some{channels.sample, channels.first + first, std::min(most_channels, channels.count - first)};
    const Index pitch = channel_rows_ ? kMostFloats : round_up(some.count, kernels_.lanes);
    const Index most_pixels = channel_rows_ ? kMostFloats : kMostFloats / pitch;
    for (Index done = 0; done < length; done += most_pixels) {
      const Index count = std::min(most_pixels, length - done);
      const Values values{buffer_, pitch, channel_rows_ ? 1 : count, channel_rows_ ? count : some.count, channel_rows_};
      gather(to_.output, to_.problem->output, some, values, pixel + done);
      finish(some, values, pixel + done);
    }
  }
}

void Sink::finish(const Channels& channels, const Values& values, Index pixel) {
  const Index table = to_.program->table_offset(channels.sample, channels.first);
  for (const Program::Stage& stage : to_.program->stages()) {
    StageArguments arguments = stage.arguments;
    arguments.scale += table;
    arguments.shift += table;
    if (arguments.operand_varies) {
      Values operands = values;
      arguments.operand = operands.data = operands_;
      gather(to_.call->operands[stage.step->slot].data, stage.step->strides, channels, operands, pixel);
    } else if (stage.step != nullptr) {
      arguments.operand += table;
    }
    kernels_.apply(values, arguments);
  }
  if (to_.moments != nullptr) {
    const Index row = channels.sample * to_.strips + strip_;
    kernels_.add_moments(values, to_.moments + row * to_.problem->all_out_channels() + channels.first);
  }
  if (to_.output != nullptr) store(channels, values, pixel);
}

void Sink::gather(const float* tensor, const Strides& strides, const Channels& channels, const Values& to,
                  Index pixel) const {
  const float* from = tensor + offset_of(strides, channels);
  const Index length = to.channel_rows ? to.columns : to.rows;
  for_each_line(strides, pixel, length, [&](Index offset, Index step, Index done, Index count) {
    if (to.channel_rows) {
      kernels_.copy({from + offset, strides.channel, step, to.data + done, to.pitch, channels.count, count});
    } else {
      kernels_.copy({from + offset, step, strides.channel, to.data + done * to.pitch, to.pitch, count, channels.count});
    }
  });
}

void Sink::store(const Channels& channels, const Values& values, Index pixel) const {
  const Strides& strides = to_.problem->output;
  const Index step = strides.spatial[2];
  float* to = to_.output + offset_of(strides, channels) + pixel * step;
  if (!values.channel_rows) {
    kernels_.copy({values.data, values.pitch, 1, to, step, values.rows, values.columns});
  } else if (step == 1) {
    const Copy job{values.data, values.pitch, 1, to, strides.channel, values.rows, values.columns};
    (to_.stream ? kernels_.stream : kernels_.copy)(job);
  } else {
    for (Index i = 0; i < values.columns; ++i) to[i * step] = values.data[i];  // one channel of a channels-last output
  }
}

}  // namespace convfuse::cpu
