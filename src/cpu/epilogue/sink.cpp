#include "cpu/epilogue/sink.h"

#include <algorithm>

#include "cpu/machine/shares.h"

namespace convfuse::cpu {
namespace {

constexpr Index kPageFloats = 1024;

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

bool has_channel_rows(const Lowered& problem) {
  return problem.output.channel != 1 || (problem.all_out_channels() == 1 && problem.output.spatial[2] == 1);
}

}  // namespace

Sink::Sink(const Destination& destination, float* scratch)
    : to_(destination),
      kernels_(*destination.kernels),
      buffer_(scratch),
      operands_(scratch + kBufferFloats),
      store_(to_.type == Type::kFloat32 ? kernels_.store : kernels_.half(to_.type).store),
      channel_rows_(to_.output != nullptr && has_channel_rows(*to_.problem)),
      only_stores_(to_.moments == nullptr && to_.folded->steps().empty()) {}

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
  const auto add = [&](Type type, const void* tensor, const Strides& strides) {
    for (const Piece& piece : pieces) {
      for_each_line(strides, piece.pixel, piece.length, [&](Index offset, Index step, Index, Index count) {
        prefetcher.add(type, advanced(tensor, channels.offset(strides) + offset, type),
                       {.count = channels.count, .step = strides.channel}, {.count = count, .step = step});
      });
    }
  };
  for (const FoldedStep& folded : to_.folded->steps()) {
    if (folded.arguments.operand_varies)
      add(folded.step->type, to_.call->operands[folded.step->slot].data, folded.step->strides);
  }
  if (to_.folded->store().residual != nullptr) add(to_.type, to_.folded->store().residual, to_.problem->output);
  if (to_.output == nullptr) return;
  if (!to_.stream) {
    add(to_.type, to_.output, to_.problem->output);
    return;
  }
  // The partial lines at the ends of a row are read, and one line of each page saves waiting for its address.
  for (const Piece& piece : pieces) {
    const auto touch = [&](Index column) {
      prefetcher.push({tensor_at(to_.output) + channels.offset(to_.problem->output) + piece.pixel + column,
                       channels.count, to_.problem->output.channel});
    };
    for (Index column = 0; column < piece.length; column += kPageFloats) touch(column);
    touch(piece.length - 1);
  }
}

void Sink::put_pixels(const Channels& channels, float* values, Index pitch, std::span<const Piece> pieces) {
  if (channel_rows_) {
    const auto fits = [&](const Piece& piece) {
      return piece.from == Piece::kZeros || (!to_.stream && piece.length >= 3 * kernels_.lanes);
    };
    if (only_stores_ && std::ranges::all_of(pieces, fits)) {
      for (const Piece& piece : pieces) {
        const bool zeros = piece.from == Piece::kZeros;
        store_(aimed(channels, piece.pixel,
                     {.form = zeros ? Store::Form::kConstantRows : Store::Form::kTransposed,
                      .values = zeros ? values : values + piece.from * pitch,
                      .pitch = zeros ? 0 : pitch,
                      .rows = channels.count,
                      .columns = piece.length}));
      }
      return;
    }
    for (Index first = 0; first < channels.count; first += kernels_.lanes) {
      put_as_rows(channels.part(first, kernels_.lanes), values + first, pitch, pieces);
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
      finish(channels, {.data = data, .pitch = pitch, .rows = rows, .columns = channels.count, .channel_rows = false},
             piece.pixel + done);
    }
  }
}

// Transposes pieces into one row for each channel, joining those that are adjacent in the output.
void Sink::put_as_rows(const Channels& channels, const float* values, Index pitch, std::span<const Piece> pieces) {
  const Index capacity = kBufferFloats / kernels_.lanes - 3 * kLineFloats;
  for (auto piece = pieces.begin(); piece != pieces.end();) {
    const Piece first = *piece;
    const auto joined = piece++;
    Index length = first.length;
    while (piece != pieces.end() && piece->pixel == first.pixel + length && length + piece->length <= capacity) {
      length += piece++->length;
    }
    const Index part = length <= capacity ? length : even_part(length, capacity);
    for (Index done = 0; done < length; done += part) {
      const Index count = std::min(part, length - done);
      Values rows{.data = buffer_, .rows = channels.count, .columns = count};
      rows.pitch = odd_lines(rows.columns + kernels_.lanes - 1);

      if (piece - joined == 1) {
        transpose(values, pitch,
                  {.from = first.from == Piece::kZeros ? first.from : first.from + done, .length = rows.columns}, rows,
                  0);
      } else {
        for (const Piece& each : std::span(joined, piece))
          transpose(values, pitch, each, rows, each.pixel - first.pixel);
      }
      finish(channels, rows, first.pixel + done);
    }
  }
}

void Sink::transpose(const float* values, Index pitch, const Piece& piece, const Values& rows, Index column) const {
  if (piece.from == Piece::kZeros) {
    for (Index row = 0; row < rows.rows; ++row) std::fill_n(rows.data + row * rows.pitch + column, piece.length, 0.0F);
  } else {
    kernels_.copy({.from = values + piece.from * pitch,
                   .from_row = 1,
                   .from_column = pitch,
                   .to = rows.data + column,
                   .to_row = rows.pitch,
                   .rows = rows.rows,
                   .columns = piece.length,
                   .spill = true});
  }
}

void Sink::put_rows(Index sample, Index channel, const Values& rows, Index pixel, Index output_width) {
  const Channels one{.sample = sample, .first = channel, .count = 1};
  const bool whole = rows.columns == output_width;
  if (only_stores_ && to_.problem->output.spatial[2] == 1 && (!whole || rows.columns >= kernels_.lanes)) {
    store_(aimed(one, pixel,
                 {.form = Store::Form::kOneChannel,
                  .values = rows.data,
                  .pitch = rows.pitch,
                  .output_row = output_width,
                  .rows = rows.rows,
                  .columns = rows.columns}));
    return;
  }
  constexpr Index kMost = kBufferFloats / 3;
  const Index at_once = whole ? kMost / rows.columns : 1;
  for (Index row = 0; row < rows.rows; row += std::max<Index>(at_once, 1)) {
    float* data = rows.data + row * rows.pitch;
    Index length = rows.columns;
    if (at_once > 1) {
      const Index count = std::min(at_once, rows.rows - row);
      kernels_.copy(
          {.from = data, .from_row = rows.pitch, .to = buffer_, .to_row = length, .rows = count, .columns = length});
      data = buffer_;
      length *= count;
    }
    for (Index done = 0; done < length; done += kMost) {
      finish(one, {.data = data + done, .pitch = kMost, .rows = 1, .columns = std::min(kMost, length - done)},
             pixel + row * output_width + done);
    }
  }
}

void Sink::revisit(const Channels& channels, Index pixel, Index length) {
  constexpr Index kMostFloats = kBufferFloats / 3;
  const Index most_channels = channel_rows_ ? 1 : kMostFloats;
  for (Index first = 0; first < channels.count; first += most_channels) {
    const Channels some = channels.part(first, most_channels);
    const Index pitch = channel_rows_ ? kMostFloats : round_up(some.count, kernels_.lanes);
    const Index most_pixels = channel_rows_ ? kMostFloats : kMostFloats / pitch;
    for (Index done = 0; done < length; done += most_pixels) {
      const Index count = std::min(most_pixels, length - done);
      const Values values{.data = buffer_,
                          .pitch = pitch,
                          .rows = channel_rows_ ? 1 : count,
                          .columns = channel_rows_ ? count : some.count,
                          .channel_rows = channel_rows_};
      gather(Type::kFloat32, to_.stored, to_.problem->output, some, values, pixel + done);
      finish(some, values, pixel + done);
    }
  }
}

void Sink::finish(const Channels& channels, const Values& values, Index pixel) {
  apply(channels, values, pixel);
  if (to_.output != nullptr) store(channels, values, pixel);
}

void Sink::apply(const Channels& channels, const Values& values, Index pixel) {
  const Index table = to_.folded->table_offset(channels.sample, channels.first);
  for (const FoldedStep& folded : to_.folded->steps()) {
    StepArguments arguments = folded.arguments;
    arguments.scale += table;
    arguments.shift += table;
    if (arguments.operand_varies) {
      Values operands = values;
      arguments.operand = operands.data = operands_;
      gather(folded.step->type, to_.call->operands[folded.step->slot].data, folded.step->strides, channels, operands,
             pixel);
    } else if (folded.step != nullptr) {
      arguments.operand += table;
    }
    const StepKernel kernel =
        folded.step == nullptr ? kernels_.scale_and_shift : kernels_.operation(folded.step->op).apply;
    kernel(values, arguments);
  }
  if (to_.moments != nullptr) {
    const Index row = channels.sample * to_.lots + lot_;
    kernels_.add_moments(values, to_.moments + row * to_.problem->all_out_channels() + channels.first);
  }
}

void Sink::gather(Type type, const void* tensor, const Strides& strides, const Channels& channels, const Values& to,
                  Index pixel) const {
  const Index length = to.channel_rows ? to.columns : to.rows;
  for_each_line(strides, pixel, length, [&](Index offset, Index step, Index done, Index count) {
    const void* from = advanced(tensor, channels.offset(strides) + offset, type);
    if (to.channel_rows) {
      kernels_.read(type, from,
                    {.from_row = strides.channel,
                     .from_column = step,
                     .to = to.data + done,
                     .to_row = to.pitch,
                     .rows = channels.count,
                     .columns = count});
    } else {
      kernels_.read(type, from,
                    {.from_row = step,
                     .from_column = strides.channel,
                     .to = to.data + done * to.pitch,
                     .to_row = to.pitch,
                     .rows = count,
                     .columns = channels.count});
    }
  });
}

Store Sink::aimed(const Channels& channels, Index pixel, Store job) const {
  const Strides& strides = to_.problem->output;
  const Store& common = to_.folded->store();
  const Index table = to_.folded->table_offset(channels.sample, channels.first);
  const Index place = channels.offset(strides) + pixel * strides.spatial[2];
  job.output = tensor_at(advanced(to_.output, place, to_.type));
  if (job.output_row == 0) job.output_row = job.form == Store::Form::kPixelRows ? strides.spatial[2] : strides.channel;
  job.scale = common.scale + table;
  job.shift = common.shift + table;
  job.residual = common.residual == nullptr ? nullptr : tensor_at(advanced(common.residual, place, to_.type));
  job.low = common.low;
  job.high = common.high;
  job.stream = to_.stream;
  return job;
}

void Sink::store(const Channels& channels, const Values& values, Index pixel) const {
  Store job{.values = values.data, .pitch = values.pitch, .rows = values.rows, .columns = values.columns};
  if (!values.channel_rows) {
    job.form = Store::Form::kPixelRows;
  } else if (to_.problem->output.spatial[2] != 1) {  // one channel of a channels-last output
    job = {.form = Store::Form::kPixelRows, .values = values.data, .pitch = 1, .rows = values.columns, .columns = 1};
  }
  store_(aimed(channels, pixel, job));
}

}  // namespace convfuse::cpu
