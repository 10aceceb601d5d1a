// The kernels see only runs of adjacent floats. A source that is not such a run in a tile is gathered into a register,
// which is an array of a tile's size, and stays there for as long as the following tiles need the same elements.
#include "cpu/graph/maps.h"

#include <map>

#include "cpu/graph/moves.h"
#include "cpu/machine/buffers.h"
#include "cpu/machine/shares.h"

namespace convfuse::cpu {
namespace {

constexpr Index kTileFloats = 1024;
constexpr Index kLongRow = 256;  // it is worth a tile of its own

struct Instruction {
  ElementwiseKernel kernel = nullptr;
  std::vector<int> operands;  // values: the sources come first, and then the instructions' results
  int result = 0;             // its register
  float epsilon = 0;
};

// One of the group's operands, or its destination, during one band.
struct Stream {
  enum class Access : std::uint8_t { kAdjacent, kUniform, kScattered };
  float* data = nullptr;
  Extents strides = {};  // along the tiling's axes
  Access access = Access::kAdjacent;
  const float* gathered = nullptr;  // the first element in its register, and the size of that tile
  Index rows = 0;
  Index columns = 0;
};

// A box's axes, joined where all streams allow it. Axis 0 is a tile's columns and axis 1 its rows.
struct Tiling {
  Extents counts = {1, 1, 1, 1, 1};
  Index columns = 1;
  Index rows = 1;

  // The last stream is the destination. Their strides come in the box's order, and leave in the tiling's.
  Tiling(const Extents& box, std::span<Stream> streams, Index lanes) {
    join_axes(box, streams);
    int across = 0;  // an axis along which a source is adjacent where the destination is not
    for (const Stream& stream : streams) {
      for (int axis = 1; axis < kAxes && stream.strides[0] > 1; ++axis) {
        if (stream.strides[axis] == 1 && counts[axis] >= 4) across = axis;
      }
    }
    if (across > 1) {
      std::swap(counts[1], counts[across]);
      for (Stream& stream : streams) std::swap(stream.strides[1], stream.strides[across]);
    }
    const Index longest = across > 0 ? kTileFloats / std::min(counts[1], lanes) : kTileFloats;
    columns = std::min(round_up(even_part(counts[0], longest / 64 * 64), 64), counts[0]);
    if (across > 0 || columns < kLongRow) rows = even_part(counts[1], kTileFloats / columns);
    for (Stream& stream : streams) {
      const bool adjacent = (columns == 1 || stream.strides[0] == 1) && (rows == 1 || stream.strides[1] == columns);
      const bool uniform = stream.strides[0] == 0 && (rows == 1 || stream.strides[1] == 0);
      stream.access = adjacent && (rows == 1 || columns == counts[0]) ? Stream::Access::kAdjacent
                      : uniform                                       ? Stream::Access::kUniform
                                                                      : Stream::Access::kScattered;
    }
  }

 private:
  void join_axes(const Extents& box, std::span<Stream> streams) {
    std::array<int, kAxes> order = {0, 1, 2, 3, 4};
    std::ranges::sort(order, {}, [&](int axis) { return streams.back().strides[axis]; });
    std::array<int, kAxes> kept = {};
    int count = 0;
    for (const int axis : order) {
      if (box[axis] == 1) continue;
      const auto continues = [&](const Stream& stream) {
        return stream.strides[axis] == stream.strides[kept[count - 1]] * counts[count - 1];
      };
      if (count == 0 || !std::ranges::all_of(streams, continues)) kept[count++] = axis;
      counts[count - 1] *= box[axis];
    }
    for (Stream& stream : streams) {
      Extents strides = {};
      for (int axis = 0; axis < count; ++axis) strides[axis] = stream.strides[kept[axis]];
      stream.strides = strides;
    }
  }
};

class MapTask final : public Task {
 public:
  MapTask(const Part& part, std::span<const int> slots, const Kernels& kernels, bool stream,
          const std::function<bool(int)>& is_far)
      : slot_(slots.back()), stream_(stream) {
    std::map<int, int> values;  // by slot
    for (const int slot : slots) {
      for (const int operand : part.slot(slot).operands) {
        if (std::ranges::binary_search(slots, operand) || values.contains(operand)) continue;
        values[operand] = static_cast<int>(sources_.size());
        sources_.push_back(operand);
      }
    }
    for (const bool far : {true, false}) {
      for (std::size_t i = 0; i < sources_.size() + (stream ? 0 : 1); ++i) {
        if (is_far(i < sources_.size() ? sources_[i] : slot_) == far) fetched_.push_back(i);
      }
    }
    compile(part, slots, *kernels.bands, values);
    assign_registers();
    registers_ = scratch_.reserve<float>(register_count_ * kRegisterPitch);
    streams_ = scratch_.reserve<Stream>(std::ssize(sources_) + 1);
    places_ = scratch_.reserve<const float*>(std::ssize(sources_) + std::ssize(program_));
  }

  [[nodiscard]] Index scratch_bytes() const override { return scratch_.bytes(); }

  void run(const Band& band) const override {
    const View& result = band.views[slot_];
    const std::span streams(streams_.in(band.scratch), sources_.size() + 1);
    for (std::size_t i = 0; i < sources_.size(); ++i) {
      const View& source = band.views[sources_[i]];
      streams[i] = {.data = source.at(result.box), .strides = source.strides};
    }
    streams.back() = {.data = result.data, .strides = result.strides};
    const Tiling tiling(sizes(result.box), streams, band.kernels->lanes);
    const Extents steps = {tiling.columns, tiling.rows, 1, 1, 1};
    for (Extents tile = {}; tile[kAxes - 1] < tiling.counts[kAxes - 1];) {
      Extents next = tile;
      for (int axis = 0; (next[axis] += steps[axis]) >= tiling.counts[axis] && axis + 1 < kAxes; ++axis) next[axis] = 0;
      const bool last = next[kAxes - 1] == tiling.counts[kAxes - 1];
      run_tile(band, streams, tile, last ? tile : next, std::min(tiling.rows, tiling.counts[1] - tile[1]),
               std::min(tiling.columns, tiling.counts[0] - tile[0]));
      tile = next;
    }
  }

 private:
  static constexpr Index kRegisterPitch = kTileFloats + 4 * kLineFloats;

  // A product that only a sum reads becomes part of that sum's instruction.
  void compile(const Part& part, std::span<const int> slots, const BandKernels& kernels, std::map<int, int>& values) {
    const auto is = [&](int slot, Op op) {
      const auto* map = part.node(slot).as<graph::Map>();
      return map != nullptr && map->op == op && std::ranges::binary_search(slots, slot);
    };
    std::map<int, int> uses;
    for (const int slot : slots) {
      for (const int operand : part.slot(slot).operands) ++uses[operand];
    }
    std::map<int, int> product_of;  // by sum
    for (const int slot : slots) {
      for (const int operand : part.slot(slot).operands) {
        if (!is(slot, Op::kAdd) || !is(operand, Op::kMultiply) || uses[operand] != 1) continue;
        product_of[slot] = operand;
        uses[operand] = 0;
        break;
      }
    }
    for (const int slot : slots) {
      if (slot != slot_ && uses[slot] == 0) continue;
      Instruction instruction{.operands = part.slot(slot).operands};
      if (const auto* map = part.node(slot).as<graph::Map>()) {
        instruction.kernel = kernels.operations[static_cast<std::size_t>(map->op)];
        instruction.epsilon = static_cast<float>(map->epsilon);
      } else {
        instruction.kernel = kernels.slopes[static_cast<std::size_t>(part.node(slot).as<graph::Slope>()->kind)];
      }
      if (const auto product = product_of.find(slot); product != product_of.end()) {
        const int addend = instruction.operands[instruction.operands[0] == product->second ? 1 : 0];
        instruction = {.kernel = kernels.multiply_add, .operands = part.slot(product->second).operands};
        instruction.operands.push_back(addend);
      }
      for (int& operand : instruction.operands) operand = values.at(operand);
      values[slot] = static_cast<int>(sources_.size() + program_.size());
      program_.push_back(std::move(instruction));
    }
  }

  // Each source has a register of its own. A result takes one whose value has been read for the last time.
  void assign_registers() {
    const auto sources = static_cast<int>(sources_.size());
    std::vector<std::size_t> last_use(sources_.size() + program_.size());
    for (std::size_t i = 0; i < program_.size(); ++i) {
      for (const int value : program_[i].operands) last_use[value] = i;
    }
    register_count_ = sources;
    std::vector<int> free;
    for (std::size_t i = 0; i < program_.size(); ++i) {
      for (const int value : program_[i].operands) {
        if (value < sources || last_use[value] != i) continue;
        free.push_back(program_[value - sources].result);
        last_use[value] = program_.size();
      }
      if (free.empty()) free.push_back(register_count_++);
      program_[i].result = free.back();
      free.pop_back();
    }
  }

  static float* start(const Stream& stream, const Extents& tile) {
    Index offset = 0;
    for (int axis = 0; axis < kAxes; ++axis) offset += tile[axis] * stream.strides[axis];
    return stream.data + offset;
  }

  static void gather(const Kernels& kernels, Stream& stream, const float* from, float* to, Index rows, Index columns) {
    if (stream.gathered == from && stream.columns == columns && stream.rows >= rows) return;
    stream.gathered = from;
    stream.rows = rows;
    stream.columns = columns;
    (stream.strides[0] == 0 ? kernels.bands->fill_rows : kernels.copy)({.from = from,
                                                                        .from_row = stream.strides[1],
                                                                        .from_column = stream.strides[0],
                                                                        .to = to,
                                                                        .to_row = columns,
                                                                        .rows = rows,
                                                                        .columns = columns});
  }

  void run_tile(const Band& band, std::span<Stream> streams, const Extents& tile, const Extents& next, Index rows,
                Index columns) const {
    const Kernels& kernels = *band.kernels;
    float* const registers = registers_.in(band.scratch);
    const float** const places = places_.in(band.scratch);
    for (std::size_t i = 0; i < sources_.size(); ++i) {
      places[i] = start(streams[i], tile);
      if (streams[i].access != Stream::Access::kScattered) continue;
      gather(kernels, streams[i], places[i], registers + i * kRegisterPitch, rows, columns);
      places[i] = registers + i * kRegisterPitch;
    }
    const Stream& result = streams.back();
    float* const output = start(result, tile);
    const bool stores_directly = result.access == Stream::Access::kAdjacent && !stream_;
    float* to = nullptr;
    // Each instruction fetches the next tile of one stream.
    auto fetched = fetched_.begin();
    for (std::size_t i = 0; i < program_.size(); ++i) {
      const Instruction& instruction = program_[i];
      to = stores_directly && i + 1 == program_.size() ? output : registers + instruction.result * kRegisterPitch;
      Elementwise job{.to = to, .count = rows * columns, .epsilon = instruction.epsilon, .ahead = to};
      for (std::size_t k = 0; k < instruction.operands.size(); ++k) {
        const auto value = static_cast<std::size_t>(instruction.operands[k]);
        job.from[k] = places[value];
        job.uniform[k] = value < sources_.size() && streams[value].access == Stream::Access::kUniform;
      }
      while (fetched != fetched_.end() && streams[*fetched].access != Stream::Access::kAdjacent) ++fetched;
      if (fetched != fetched_.end()) job.ahead = start(streams[*fetched++], next);
      instruction.kernel(job);
      places[sources_.size() + i] = to;
    }
    if (stores_directly) return;
    Loops loops;
    loops.add({.count = columns, .from = 1, .to = result.strides[0]});
    loops.add({.count = rows, .from = columns, .to = result.strides[1]});
    copy_loops(kernels, to, output, loops, stream_);
  }

  int slot_;
  bool stream_;
  std::vector<int> sources_;          // slots
  std::vector<std::size_t> fetched_;  // streams, the far ones first
  std::vector<Instruction> program_;
  int register_count_ = 0;
  BufferMap scratch_;
  Slot<float> registers_;
  Slot<Stream> streams_;
  Slot<const float*> places_;  // of each value in the tile
};

}  // namespace

std::unique_ptr<Task> map_task(const Part& part, std::span<const int> slots, const Kernels& kernels, bool stream,
                               const std::function<bool(int)>& is_far) {
  return std::make_unique<MapTask>(part, slots, kernels, stream, is_far);
}

}  // namespace convfuse::cpu
