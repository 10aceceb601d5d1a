// Winograd's and Fourier's algorithms, with channels in the lanes. A block is a few dozen tiles.
//
// Its inputs are staged and transformed once, into [chunk][point][tile][segment][channel]. Then, for each panel of
// output channels and each phase, a small product for each point gives [point][tile][panel], whose transform is the
// block's results. Nothing but the input, the weights and the output has to leave the cache.
#include <algorithm>

#include "cpu/algorithms.h"
#include "cpu/repair.h"
#include "cpu/transform_weights.h"

namespace convfuse::cpu {
namespace {

// Where a block lies along one axis.
struct Extent {
  Index position = 0;  // of its first tile's first result
  Index lattices = 0;
  Index tiles = 0;
};

struct Layout {
  std::array<Extent, 3> extents;
  std::span<Pixel> tiles;  // of one sample: the offset of its staged inputs, and the number of its first result
  std::span<Piece> pieces;
};

class TransformKernel final : public BlockedKernel {
 public:
  TransformKernel(const Request& request, const TransformPlan& plan)
      : BlockedKernel(request.whole, request.target),
        problem_(request.problem),
        plan_(plan),
        panels_(problem_.out_channels, kernels_),
        weight_transform_(problem_, kernels_, plan_, scratch_),
        chunks_(ceil_div(problem_.in_channels, plan.chunk_channels)) {
    const Index tiles = plan_.partition.block_samples * plan_.block_tiles();
    // A segment's last vector may spill over the next segment, which is written after it, but not over the next tile.
    tile_pitch_ = round_up(
        (plan_.segments() - 1) * plan_.chunk_channels + round_up(plan_.chunk_channels, kernels_.lanes), kernels_.lanes);
    input_point_ = odd_lines(tiles * tile_pitch_);
    product_point_ = odd_lines(tiles * panels_.width());
    set_up_inputs();
    set_up_results();

    tiles_ = scratch_.reserve<Pixel>(plan_.block_tiles());
    pieces_ =
        scratch_.reserve<Piece>(result_pixels_ / (contiguous(2) ? result_pitches_[1] : plan_.axes[2].block_lattices));
    staged_ = scratch_.reserve<float>(stager_.floats());
    buffer_ = scratch_.reserve<float>(TileTransform::buffer_floats(plan_, kernels_.lanes));
    inputs_ = scratch_.reserve<float>(chunks_ * plan_.points() * input_point_ + 8 * tile_pitch_);
    products_ = scratch_.reserve<float>(plan_.points() * product_point_);
    results_ = scratch_.reserve<float>(plan_.partition.block_samples * result_pixels_ * panels_.width());
    if (plan_.transforms_in_blocks) weights_ = scratch_.reserve<float>(weight_transform_.floats());
    const Index jobs = plan_.transforms_in_blocks ? 0 : problem_.groups * panels_.count() * chunks_;
    finish_setup(plan_.partition, jobs * phases() * weight_transform_.floats(), jobs);
  }

  [[nodiscard]] std::string packed_format() const override {
    if (plan_.transforms_in_blocks) return {};
    return plan_.name(3) + "/" + std::to_string(plan_.chunk_channels) + "x" + std::to_string(panels_.vectors) + "x" +
           std::to_string(kernels_.lanes);
  }

 private:
  [[nodiscard]] Index phases() const { return std::ssize(phase_pixels_); }
  // Whether a block has all lattices, so that its neighbouring elements are neighbours in the tensors.
  [[nodiscard]] bool contiguous(int index) const {
    return plan_.axes[index].block_lattices == problem_.axes[index].tap_step;
  }

  // Along an axis, element y of lattice a is staged at y * block_lattices + a. Results are laid out likewise.
  void set_up_inputs() {
    std::array<Window, 3> windows;
    std::array<std::vector<Index>, 3> starts;
    for (int index = 0; index < 3; ++index) {
      const Axis& axis = problem_.axes[index];
      const TileAxis& tiles = plan_.axes[index];
      starts[index] = segment_starts(axis, tiles.transform);
      const Index last = tiles.block_tiles * tiles.transform.results() + tiles.transform.taps - 2;
      const Index elements = last * axis.input_step + std::ranges::max(starts[index]) + 1;
      for (Index y = 0; y < elements; ++y) windows[index].add(y * axis.tap_step, tiles.block_lattices);
    }
    stager_ =
        Stager(problem_, target_, std::move(windows),
               plan_.chunk_channels % (4 * kLineFloats) == 0 ? odd_lines(plan_.chunk_channels) : plan_.chunk_channels,
               {true, true, true});

    std::array<TileTransform::Line, 3> lines;
    Triple steps = {};
    segment_offsets_ = {0};
    for (int index = 0; index < 3; ++index) {
      const Bilinear& transform = plan_.axes[index].transform;
      const Index element = plan_.axes[index].block_lattices * stager_.pitches()[index];
      steps[index] = problem_.axes[index].input_step * element;
      segment_offsets_ = sums(segment_offsets_, starts[index], element);
      if (transform.kind == Bilinear::Kind::kNone) continue;
      lines[index] = {transform.kernels(kernels_).input, transform.inputs, transform.points()};
    }
    input_transform_ = TileTransform(lines, steps, point_strides(plan_, input_point_),
                                     ceil_div(plan_.chunk_channels, kernels_.lanes), kernels_.lanes);
  }

  void set_up_results() {
    for (int index = 2; index >= 0; --index) {
      const TileAxis& tiles = plan_.axes[index];
      result_pitches_[index] = result_pixels_;
      result_pixels_ *=
          tiles.block_lattices * tiles.block_tiles * tiles.transform.results() * problem_.axes[index].output_step;
    }
    std::array<TileTransform::Line, 3> lines;
    Triple steps = {};
    phase_pixels_ = {0};
    for (int index = 0; index < 3; ++index) {
      const Axis& axis = problem_.axes[index];
      const Bilinear& transform = plan_.axes[index].transform;
      steps[index] = axis.output_step * plan_.axes[index].block_lattices * result_pitches_[index];
      std::vector<Index> residues;
      residues.reserve(axis.phases.size());
      for (const Phase& phase : axis.phases) residues.push_back(phase.residue);
      phase_pixels_ = sums(phase_pixels_, residues, result_pitches_[index]);
      if (transform.kind == Bilinear::Kind::kNone) continue;
      lines[index] = {transform.kernels(kernels_).result, transform.points(), transform.results()};
    }
    for (Index vectors = 1; vectors <= panels_.vectors; ++vectors) {
      const Index width = vectors * kernels_.lanes;
      result_transforms_[vectors - 1] =
          TileTransform(lines, point_strides(plan_, product_point_),
                        {steps[0] * width, steps[1] * width, steps[2] * width}, vectors, kernels_.lanes);
    }
  }

  // Each of `outer` plus `pitch` times each of `inner`.
  static std::vector<Index> sums(const std::vector<Index>& outer, const std::vector<Index>& inner, Index pitch) {
    std::vector<Index> all;
    for (const Index a : outer) {
      for (const Index b : inner) all.push_back(a + b * pitch);
    }
    return all;
  }

  [[nodiscard]] WeightSlice slice(Index group, Index panel, Index chunk) const {
    const Index first = chunk * plan_.chunk_channels;
    return {group, panel * panels_.width(), panels_.channels_of(panel), first,
            std::min(plan_.chunk_channels, problem_.in_channels - first)};
  }

  // Packed weights are [group][panel][phase][chunk], in the order that a block reads them.
  [[nodiscard]] Index packed_offset(Index group, Index panel, Index phase, Index chunk) const {
    return (((group * panels_.count() + panel) * phases() + phase) * chunks_ + chunk) * weight_transform_.floats();
  }

  void pack_job(const float* weight, Index job, float* packed, std::byte* scratch) const override {
    const Index chunk = job % chunks_;
    const Index panel = job / chunks_ % panels_.count();
    const Index group = job / chunks_ / panels_.count();
    weight_transform_.read(weight, slice(group, panel, chunk), scratch);
    for (Index phase = 0; phase < phases(); ++phase) {
      weight_transform_.transform(slice(group, panel, chunk), phase, packed + packed_offset(group, panel, phase, chunk),
                                  scratch);
    }
  }

  [[nodiscard]] std::array<Extent, 3> extents(const Block& block) const {
    std::array<Extent, 3> result;
    Index left = block.index;
    for (int index = 2; index >= 0; --index) {
      const Axis& axis = problem_.axes[index];
      const TileAxis& tiles = plan_.axes[index];
      const Index across = ceil_div(tiles.lattices, tiles.block_lattices);
      const Index number = left % tiles.blocks();
      left /= tiles.blocks();
      const Index lattice = number % across * tiles.block_lattices;
      const Index tile = number / across * tiles.block_tiles;
      result[index] = {axis.first_position() + lattice + tile * tiles.transform.results() * axis.tap_step,
                       std::min(tiles.block_lattices, tiles.lattices - lattice),
                       std::min(tiles.block_tiles, tiles.tiles - tile)};
    }
    return result;
  }

  [[nodiscard]] Source source(const Call& call, const Block& block, const std::array<Extent, 3>& extents, Index sample,
                              Share channels) const {
    Source result{.data = call.input + (block.sample + sample) * problem_.input.batch +
                          (block.group * problem_.in_channels + channels.first) * problem_.input.channel,
                  .channels = channels.count};
    for (int index = 0; index < 3; ++index) {
      result.origin[index] =
          extents[index].position * problem_.axes[index].input_step + problem_.axes[index].min_offset();
    }
    return result;
  }

  // Calls `body(staged offset, result number)` for each tile along an axis.
  template <typename Body>
  void for_each_tile(int index, const Extent& extent, Body body) const {
    const Axis& axis = problem_.axes[index];
    const TileAxis& tiles = plan_.axes[index];
    for (Index tile = 0; tile < extent.tiles; ++tile) {
      const Index first = tile * tiles.transform.results() * tiles.block_lattices;
      for (Index a = 0; a < extent.lattices; ++a) {
        body((first * axis.input_step + a) * stager_.pitches()[index],
             (first * axis.output_step + a) * result_pitches_[index]);
      }
    }
  }

  // Calls `body(place among the results, output, count)` for each run of outputs along an axis.
  template <typename Body>
  void for_each_run(int index, const Extent& extent, Body body) const {
    const Axis& axis = problem_.axes[index];
    const TileAxis& tiles = plan_.axes[index];
    const Index elements = extent.tiles * tiles.transform.results() * axis.output_step;
    const Index length = extent.lattices * (contiguous(index) ? elements : 1);
    for (Index y = 0; y < (contiguous(index) ? 1 : elements); ++y) {
      const Index output = extent.position * axis.output_step - axis.crop + y * axis.tap_step;
      const Index begin = std::max<Index>(-output, 0);
      const Index end = std::min(length, axis.output_size - output);
      if (begin < end) body(y * tiles.block_lattices + begin, output + begin, end - begin);
    }
  }

  [[nodiscard]] Layout lay_out(const Block& block, std::byte* scratch) const {
    const std::array<Extent, 3> extent = extents(block);
    Pixel* tile = tiles_.in(scratch);
    for_each_tile(0, extent[0], [&](Index z_input, Index z) {
      for_each_tile(1, extent[1], [&](Index y_input, Index y) {
        for_each_tile(2, extent[2],
                      [&](Index x_input, Index x) { *tile++ = {z_input + y_input + x_input, z + y + x}; });
      });
    });
    Index count = 0;
    const auto for_each_output = [&](int index, auto body) {
      for_each_run(index, extent[index], [&](Index place, Index output, Index length) {
        for (Index i = 0; i < length; ++i) body((place + i) * result_pitches_[index], output + i);
      });
    };
    for_each_output(0, [&](Index plane, Index z) {
      for_each_output(1, [&](Index row, Index y) {
        const Index pixel = (z * problem_.axes[1].output_size + y) * problem_.axes[2].output_size;
        for_each_run(2, extent[2], [&](Index place, Index x, Index length) {
          append(pieces_.in(scratch), count, {plane + row + place, pixel + x, length});
        });
      });
    });
    return {extent, {tiles_.in(scratch), tile}, {pieces_.in(scratch), static_cast<std::size_t>(count)}};
  }

  void transform_inputs(const Call& call, const Block& block, const Layout& layout, std::byte* scratch) const {
    for (Index chunk = 0; chunk < chunks_; ++chunk) {
      const WeightSlice channels = slice(block.group, 0, chunk);
      const Index vectors = ceil_div(channels.inputs, kernels_.lanes);
      float* to = inputs_.in(scratch) + chunk * plan_.points() * input_point_;
      for (Index sample = 0; sample < block.samples; ++sample) {
        stager_.stage(source(call, block, layout.extents, sample, {channels.first_input, channels.inputs}),
                      staged_.in(scratch));
        for (const Pixel& tile : layout.tiles) {
          float* segment = to;
          for (const Index offset : segment_offsets_) {
            input_transform_.apply(staged_.in(scratch) + tile.input + offset, segment, vectors, buffer_.in(scratch));
            segment += channels.inputs;
          }
          to += tile_pitch_;
        }
      }
    }
  }

  [[nodiscard]] Channels channels_of(const Block& block, Index sample, Index panel) const {
    return {block.sample + sample, block.group * problem_.out_channels + panel * panels_.width(),
            panels_.channels_of(panel)};
  }

  void work(Worker& worker) const override {
    Layout layout;
    Index ready = -1;
    for (Block block; worker.next(block);) {
      if (block.number != ready) {
        layout = lay_out(block, worker.scratch);
        transform_inputs(worker.call, block, layout, worker.scratch);
        ready = block.number;
      }
      const auto [first, count] = plan_.partition.share(block.part, panels_.count());
      for (Index step = 0; step < count; ++step) {
        queue_prefetches(worker, block, layout, first + step, step, count);
        compute_panel(worker, block, layout, first + step);
      }
    }
  }

  void queue_prefetches(Worker& worker, const Block& block, const Layout& layout, Index panel, Index step,
                        Index steps) const {
    worker.prefetcher.clear();
    if (plan_.transforms_in_blocks) {
      for (Index ahead = 1; ahead <= chunks_ && (ahead < chunks_ || step + 1 < steps); ++ahead) {
        weight_transform_.reader().expect(
            worker.call.weight, slice(block.group, panel + ahead / chunks_, ahead % chunks_), worker.prefetcher);
      }
    }
    if (const std::optional<Block> next = worker.after(block)) {
      const Share share = channel_share(problem_, problem_.in_channels, step, steps);
      for (Index sample = 0; sample < next->samples; ++sample) {
        stager_.expect(source(worker.call, *next, extents(*next), sample, share), worker.prefetcher);
      }
    }
    for (Index sample = 0; sample < block.samples; ++sample) {
      worker.sink.expect(channels_of(block, sample, panel), layout.pieces, worker.prefetcher);
    }
  }

  void compute_panel(Worker& worker, const Block& block, const Layout& layout, Index panel) const {
    std::byte* scratch = worker.scratch;
    PointProduct job{.input_point = input_point_,
                     .input_tile = tile_pitch_,
                     .weight_point = weight_transform_.point_pitch(),
                     .output = products_.in(scratch),
                     .output_point = product_point_,
                     .points = plan_.points(),
                     .tiles = block.samples * std::ssize(layout.tiles),
                     .vectors = panels_.vectors_of(panel)};
    job.prefetch = worker.prefetcher.spread(phases() * chunks_ * job.points *
                                            ceil_div(job.tiles, kernels_.tile_pixels[job.vectors - 1]));
    const Index width = job.vectors * kernels_.lanes;
    for (Index phase = 0; phase < phases(); ++phase) {
      for (Index chunk = 0; chunk < chunks_; ++chunk) {
        const WeightSlice weights = slice(block.group, panel, chunk);
        if (plan_.transforms_in_blocks) {
          if (phase == 0 || chunks_ > 1) weight_transform_.read(worker.call.weight, weights, scratch);
          weight_transform_.transform(weights, phase, weights_.in(scratch), scratch);
          job.weights = weights_.in(scratch);
        } else {
          job.weights = worker.packed + packed_offset(block.group, panel, phase, chunk);
        }
        job.input = inputs_.in(scratch) + chunk * job.points * input_point_;
        job.depth = plan_.segments() * weights.inputs;
        job.accumulate = chunk > 0;
        kernels_.multiply_points(job);
      }
      const float* products = job.output;
      for (Index sample = 0; sample < block.samples; ++sample) {
        float* results = results_.in(scratch) + (sample * result_pixels_ + phase_pixels_[phase]) * width;
        for (const Pixel& tile : layout.tiles) {
          result_transforms_[job.vectors - 1].apply(products, results + tile.output * width, job.vectors,
                                                    buffer_.in(scratch));
          products += width;
        }
      }
    }
    for (Index sample = 0; sample < block.samples; ++sample) {
      float* results = results_.in(scratch) + sample * result_pixels_ * width;
      repair(problem_, kernels_, worker.call, channels_of(block, sample, panel), results, width, layout.pieces);
      worker.sink.put_pixels(channels_of(block, sample, panel), results, width, layout.pieces);
    }
  }

  const Lowered problem_;
  const TransformPlan plan_;
  const Kernels& kernels_ = *target_.kernels;
  const Panels panels_;
  const WeightTransform weight_transform_;
  const Index chunks_;
  Index tile_pitch_ = 0;
  Index input_point_ = 0;
  Index product_point_ = 0;
  Stager stager_;
  std::vector<Index> segment_offsets_;
  TileTransform input_transform_;
  std::array<TileTransform, kMaxPanelVectors> result_transforms_;  // by vectors less one
  Triple result_pitches_ = {};
  Index result_pixels_ = 1;  // of one sample
  std::vector<Index> phase_pixels_;

  Slot<Pixel> tiles_;
  Slot<Piece> pieces_;
  Slot<float> staged_;
  Slot<float> buffer_;
  Slot<float> inputs_;
  Slot<float> products_;
  Slot<float> results_;
  Slot<float> weights_;
};

}  // namespace

void offer_transforms(const std::shared_ptr<const Request>& request, std::vector<Offer>& offers) {
  const std::string reason =
      request->direct_only ? "only direct algorithms are allowed" : transform_refusal(request->problem);
  std::array<bool, 2> found = {};
  if (reason.empty()) {
    for (const TransformPlan& plan : transform_plans(request->problem, request->whole.epilogue, request->target)) {
      found[plan.has_fourier() ? 1 : 0] = true;
      offers.push_back(offer<TransformKernel>(plan.name(request->problem.rank), request, plan));
    }
  }
  if (!found[0])
    offers.push_back(refusal("winograd", reason.empty() ? "its tiles would need too much memory" : reason));
  if (!found[1])
    offers.push_back(refusal("fft", reason.empty() ? "the kernel is too small, or its tiles too large" : reason));
}

}  // namespace convfuse::cpu
