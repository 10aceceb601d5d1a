// The widest loads and stores that a tiling can use.
#include <algorithm>
#include <numeric>

#include "cuda/launch/gemm/tiling.h"
#include "cuda/launch/passes.h"
#include "cuda/launch/rates.h"

namespace convfuse::cuda::gemm {
namespace {

constexpr Index kGatheredRegisters = 32;  // that a thread has in flight
constexpr Index kMaxBatchRows = 4;

double real(Index value) { return static_cast<double>(value); }

// The most columns of an aligned input that one load may take. They lie inside the input whole or not at all.
Index widest_columns(const Tiling& tiling) {
  const Frame& frame = *tiling.frame;
  const Layer& problem = *frame.problem;
  const Strides& input = problem.input;
  const Fold& fold = tiling.fold;
  if (input.spatial[2] != 1 || tiling.box.line_steps[2] != 1 || fold.axes[2] || !fold.shares_taps) return 1;
  Index columns = std::gcd(kVectorBytes / bytes_of(problem.input_type), frame.axes[2].input_size);
  for (const auto& [size, stride] :
       {std::pair(problem.batch, input.batch), std::pair(problem.groups * problem.in_channels, input.channel),
        std::pair(frame.axes[0].input_size, input.spatial[0]), std::pair(frame.axes[1].input_size, input.spatial[1])}) {
    if (size > 1) columns = std::gcd(columns, stride);
  }
  return columns;
}

// The most by which a halo begins past a multiple of `columns`.
Index largest_shift(const Tiling& tiling, Index columns) {
  const Axis& x = tiling.frame->axes[2];
  const bool same = tiling.box.counts[2] == 1 || tiling.box.sizes[2] * x.input_step % columns == 0;
  if (!same || x.output_step > 1) return columns - 1;
  return (x.first_position() * x.input_step + x.min_offset()) & (columns - 1);
}

Loads arranged(const Tiling& tiling, Index run, Index columns) {
  const Frame& frame = *tiling.frame;
  const Fold& fold = tiling.fold;
  const Rates& rate = rates();
  const Index bytes = bytes_of(frame.problem->input_type);
  Loads loads{.copies = run == frame.vector() && frame.problem->input_type == frame.problem->factor_type,
              .run = run,
              .columns = columns,
              .line_loads = ceil_div(largest_shift(tiling, columns) + tiling.box.lines[2], columns)};
  // Lanes follow k where the input does, where they would store to one bank otherwise, and where each value of k has to
  // be taken apart at run time.
  const bool along_depth =
      run * columns > 1 || fold.adjacent * bytes >= kSectorBytes || (!fold.shares_taps && tiling.stages() > 1);
  loads.vector_lanes = along_depth ? tiling.vectors() : 1;
  const Index rounds = ceil_div(tiling.box.halo_lines() * loads.line_loads, kLoadingThreads / loads.vector_lanes);
  if (loads.copies) {
    loads.instructions = rate.stage_instructions + real(rounds) * rate.halo_row_instructions;
    return loads;
  }

  const Index count = frame.vector() / run;
  const Index own_vectors = tiling.vectors() / loads.vector_lanes;
  const Index room = kGatheredRegisters / (count * ceil_div(run * columns * bytes, 4));
  if (along_depth) {
    // Values with taps of their own also keep a distance for each folded axis.
    const Index rows = fold.shares_taps ? room : room / (std::ranges::count(fold.axes, true) == 3 ? 4 : 2);
    loads.batch_rows = std::clamp<Index>(rows, 1, std::min(kMaxBatchRows, rounds));
  } else {
    loads.batch_vectors = room;
    while (own_vectors % loads.batch_vectors != 0) --loads.batch_vectors;
  }
  const double per_vector = real(count) * (fold.shares_taps ? rate.gather_instructions : rate.tap_gather_instructions) +
                            real(columns) * rate.gathered_vector_instructions;
  loads.instructions =
      rate.stage_instructions + real(rounds) * (rate.halo_row_instructions + real(own_vectors) * per_vector);
  loads.round_trips = real(ceil_div(rounds, loads.batch_rows) * (own_vectors / loads.batch_vectors));
  return loads;
}

}  // namespace

double Loads::cycles() const {
  return instructions * rates().cycles_per_loop_instruction + round_trips * rates().gather_latency_cycles;
}

Loads Tiling::loads(bool aligned) const {
  Loads best = arranged(*this, aligned ? fold.aligned_run : 1, 1);
  for (Index columns = aligned && best.run == 1 ? widest_columns(*this) : 1; columns > 1; columns /= 2) {
    const Loads wide = arranged(*this, 1, columns);
    if (wide.cycles() < best.cycles()) best = wide;
  }
  return best;
}

Index Tiling::store_vector(bool aligned) const {
  const Layer& problem = *frame->problem;
  if (!aligned || !stores_convolution(problem)) return 1;
  // All the lanes of a warp must find a vector in one piece.
  if (frame->channels_first) return std::min(row_vector(*frame, box), box.warp_positions() * piece_channels() / 32);
  const Index pixels = std::gcd(problem.output_pixels() > 1 ? problem.output.spatial[2] : 0,
                                problem.batch > 1 ? problem.output.batch : 0);
  return std::gcd(std::gcd(channel_run(), problem.out_channels), pixels);
}

}  // namespace convfuse::cuda::gemm
