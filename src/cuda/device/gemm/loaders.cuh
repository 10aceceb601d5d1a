// The two ways to fill a halo. Each of kLoadingThreads calls `fill`, and arrives at the barrier `full` once.
#pragma once

#include "gemm/source.cuh"
#include "ptx/barriers.cuh"
#include "ptx/memory.cuh"

namespace convfuse::device::gemm {

inline constexpr int kLoadingThreads = 96;

// By cp.async, where the input has whole vectors of k in the type that is multiplied.
template <typename Config>
class VectorLoader {
  using G = Geometry<Config>;
  static constexpr Word kRowLanes = kLoadingThreads / G::kVectors, kRows = G::kLines * G::kX.lines;

 public:
  static CONVFUSE_INLINE void fill(const Source<Config>& source, int stage, SharedAddress halo, Word thread,
                                   SharedAddress full) {
    const int vector = peel<Word>(thread, G::kVectors);
    const auto entry = source.entry(stage * Config::kStageDepth + vector * G::Element::kVector);
#pragma unroll 4
    for (Word first = 0; first < kRows; first += kRowLanes) {
      const Word index = first + thread;
      const auto row = source.row(index / G::kX.lines, index % G::kX.lines);
      const bool wanted = (kLoadingThreads % G::kVectors == 0 || thread < kRowLanes) && index < kRows;
      ptx::copy_async<4>(halo + index * G::kRowBytes + 16 * vector, row.first + entry.offset,
                         source.present(row, entry), wanted);
    }
    ptx::arrive_after_copies(full);
  }
};

// Through registers, from an input of any strides and type. A thread gathers a vector of k for each of some columns,
// which is how an input with its channels first is transposed, and one of another type converted.
template <typename Config>
class GatherLoader {
  using G = Geometry<Config>;
  using Row = typename Source<Config>::Row;
  using Input = typename Config::Input;
  using Stored = typename G::Element::Stored;

  static constexpr Loads kLoads = Config::kLoads;
  static constexpr int kVector = G::Element::kVector, kRun = kLoads.run, kColumns = kLoads.columns;
  static constexpr int kRows = kLoads.batch_rows, kVectors = kLoads.batch_vectors;
  static constexpr Word kRowLanes = kLoadingThreads / kLoads.vector_lanes, kPlaces = G::kLines * kLoads.line_loads;
  // Whether the values of a vector differ only in their channel.
  static constexpr bool kSharesTaps =
      G::kDepth == Config::kInChannels || (Config::kChannelsInnermost && Config::kInChannels % kVector == 0);
  // If not, constants for k save a division for each value.
  static constexpr bool kConstantDepth = !kSharesTaps && G::kStages == 1;

  using Gathered = Bits<Input, kRun * kColumns>[kVector / kRun];

 public:
  static CONVFUSE_INLINE void fill(const Source<Config>& source, int stage, SharedAddress halo, Word thread,
                                   SharedAddress full) {
    const int own = peel<Word>(thread, kLoads.vector_lanes);
    const Word first_k = (G::kStages > 1 ? stage * Config::kStageDepth : 0) + own * kVector;
#pragma unroll 1
    for (Word place = thread < kRowLanes ? thread : kPlaces; place < kPlaces; place += kRows * kRowLanes) {
      fill_places(source, place, first_k, halo + 16 * own);
    }
    ptx::arrive_if(full, true);
  }

 private:
  static CONVFUSE_INLINE void fill_places(const Source<Config>& source, Word first_place, Word first_k,
                                          SharedAddress halo) {
    constexpr int kBatches = G::kVectors / kLoads.vector_lanes / kVectors;
    Row rows[kRows];
    int columns[kRows];
    SharedAddress targets[kRows];
    bool wanted[kRows];
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      Word line = first_place + r * kRowLanes;
      wanted[r] = r == 0 || line < kPlaces;
      columns[r] = peel<Word>(line, kLoads.line_loads) * kColumns - (source.first_column() & (kColumns - 1));
      rows[r] = source.row(line, columns[r]);
      rows[r].inside &= wanted[r];
      targets[r] = halo + (line * G::kX.lines + columns[r]) * G::kRowBytes;
    }
#pragma unroll(kConstantDepth ? kBatches : 1)
    for (int batch = 0; batch < kBatches; ++batch) {
      Gathered gathered[kRows][kVectors];
#pragma unroll
      for (int n = 0; n < kRows * kVectors; ++n) {
        const int r = n / kVectors, v = n % kVectors;
        gather(gathered[r][v], source, rows[r], first_k + (batch * kVectors + v) * kVector);
      }
#pragma unroll
      for (int n = 0; n < kRows * kVectors * kColumns; ++n) {
        const int r = n / kColumns / kVectors, v = n / kColumns % kVectors, column = n % kColumns;
        ptx::store_shared_if(targets[r] + (column * G::kRowBytes + 16 * (batch * kVectors + v)),
                             vector_of(gathered[r][v], column).words,
                             wanted[r] && (kColumns == 1 || within(columns[r] + column, G::kX.lines)));
      }
    }
  }

  static CONVFUSE_INLINE void gather(Gathered& gathered, const Source<Config>& source, const Row& row, Word k) {
    if constexpr (kSharesTaps) {
      const auto entry = source.entry(k);
      const bool present = source.present(row, entry);
      const Input* address = row.first + entry.offset;
#pragma unroll
      for (int i = 0; i < kVector; i += kRun, address += kRun * source.channel_stride()) {
        // The address runs along, because there are no registers for a table of the distances.
        if constexpr (!kLoads.channels_adjacent) address = ptx::opaque(address);
        const bool exists = G::kDepth % kVector == 0 || G::has_depth(k + i);
        gathered[i / kRun] = ptx::load_bits<kRun * kColumns>(address, present && exists);
      }
    } else {
#pragma unroll
      for (int i = 0; i < kVector; i += kRun) {
        const auto entry = source.entry(k + i);
        gathered[i / kRun] = {};
        if (kConstantDepth && kLoads.vector_lanes == 1 && !entry.exists) continue;
        gathered[i / kRun] = ptx::load_bits<kRun * kColumns>(row.first + entry.offset, source.present(row, entry));
      }
    }
  }

  static CONVFUSE_INLINE Bits<Stored, kVector> vector_of(const Gathered& gathered, int column) {
    if constexpr (kIsSame<Input, Stored> && sizeof(Stored) == 2) {
      Bits<Stored, kVector> vector;
#pragma unroll
      for (int i = 0; i < kVector; i += 2) {
        const Word low = gathered[i / kRun].words[(column + i % kRun) / 2];
        const Word high = gathered[(i + 1) / kRun].words[column / 2];
        vector.words[i / 2] = kRun > 1 ? low : __byte_perm(low, high, column % 2 == 0 ? 0x5410 : 0x7632);
      }
      return vector;
    } else {
      float values[kVector];
#pragma unroll
      for (int i = 0; i < kVector; ++i) values[i] = gathered[i / kRun][column + i % kRun];
      return narrowed<Stored, kVector>(values);
    }
  }
};

}  // namespace convfuse::device::gemm
