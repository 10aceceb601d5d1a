// Writes results to the output. Each is a function of its value alone, so a last partial vector overlaps the one
// before.
#pragma once

#include "cpu/kernels/copy.h"

namespace convfuse::cpu::CONVFUSE_ISA {

inline constexpr int kLineVectors = kLineFloats / kLanes;

// The columns of a row that make whole cache lines, or of 16-bit elements, whole halves of lines.
struct Lines {
  Index begin;
  Index end;
};

template <typename Element>
CONVFUSE_INLINE Lines whole_lines(const Element* row, Index columns) {
  const auto to_boundary = static_cast<Index>(-reinterpret_cast<std::uintptr_t>(row) / sizeof(Element) % kLineFloats);
  const Index begin = smaller(to_boundary, columns);
  return {begin, begin + (columns - begin) / kLineFloats * kLineFloats};
}

template <typename Element, bool kResidual>
class Storer {
 public:
  explicit Storer(const Store& job) : job_(job), low_(splat(job.low)), high_(splat(job.high)) {}

  template <Store::Form kForm>
  CONVFUSE_INLINE void rows() const {
    if (kForm == Store::Form::kPixelRows && job_.columns % kLanes == 0 && job_.columns <= kMaxPanelVectors * kLanes) {
      with_constant<1, kMaxPanelVectors>(job_.columns / kLanes,
                                         [&](auto vectors) CONVFUSE_LAMBDA { panel<vectors.value>(); });
      return;
    }
    if constexpr (kForm != Store::Form::kPixelRows && !Half<Element>) {
      if (job_.stream) return streamed_rows<kForm>();
    }
    for (Index row = 0; row < job_.rows; ++row) write<kForm>(row, 0, job_.columns);
  }

  // Only whole lines go past the cache. The partial ones must be read first, so they are asked for at the start and
  // written last.
  template <Store::Form kForm>
  CONVFUSE_INLINE void streamed_rows() const {
    const auto lines_of = [&](Index row)
                              CONVFUSE_LAMBDA { return whole_lines(output() + row * job_.output_row, job_.columns); };
    for (Index row = 0; row < job_.rows; ++row) prefetch_ends(row, lines_of(row));
    for (Index row = 0; row < job_.rows; ++row) {
      const Lines lines = lines_of(row);
      const auto scaled = source<kForm>(row);
      for (Index i = lines.begin, place = row * job_.output_row + i; i < lines.end; i += kLanes, place += kLanes) {
        store_past_cache(output() + place, finish(scaled(i), place));
      }
    }
    for (Index row = 0; row < job_.rows; ++row) {
      write<kForm>(row, 0, lines_of(row).begin);
      write<kForm>(row, lines_of(row).end, job_.columns);
    }
  }

  CONVFUSE_INLINE void transposed() const {
    constexpr Index kChunk = 8 * kLineFloats;  // of pixels, whose values stay in L1 for all channels
    const Lines lines = whole_lines(output(), job_.columns);
    for (Index chunk = lines.begin; chunk < lines.end; chunk += kChunk) {
      const Index end = smaller(chunk + kChunk, lines.end);
      for (Index row = 0; row < job_.rows; row += 4) {
        for (Index i = chunk; i < end; i += kLineFloats) quad<kLineVectors>(row, i);
      }
    }
    const auto partial = [&](Index begin, Index end) CONVFUSE_LAMBDA {
      for (Index i = begin; i < end; i += kLanes) {
        for (Index row = 0; row < job_.rows; row += 4) quad<1>(row, smaller(i, job_.columns - kLanes));
      }
    };
    partial(0, lines.begin);
    partial(lines.end, job_.columns);
  }

 private:
  [[nodiscard]] CONVFUSE_INLINE Element* output() const { return reinterpret_cast<Element*>(job_.output); }
  [[nodiscard]] CONVFUSE_INLINE const Element* residual() const {
    return reinterpret_cast<const Element*>(job_.residual);
  }

  [[nodiscard]] CONVFUSE_INLINE Vec clamp(Vec value) const { return at_most(at_least(value, low_), high_); }

  [[nodiscard]] CONVFUSE_INLINE Vec finish(Vec scaled, Index place) const {
    return clamp(kResidual ? scaled + load(residual() + place) : scaled);
  }

  CONVFUSE_INLINE void prefetch_ends(Index row, Lines lines) const {
    if (lines.begin > 0) __builtin_prefetch(output() + row * job_.output_row, 1);
    if (lines.end < job_.columns) __builtin_prefetch(output() + row * job_.output_row + lines.end, 1);
  }

  // A function from a column to the scaled and shifted values from there on.
  template <Store::Form kForm>
  [[nodiscard]] CONVFUSE_INLINE auto source(Index row) const {
    const Index channel = kForm == Store::Form::kOneChannel || kForm == Store::Form::kPixelRows ? 0 : row;
    return [&, values = job_.values + row * job_.pitch, scale = splat(job_.scale[channel]),
            shift = splat(job_.shift[channel])](Index i) CONVFUSE_LAMBDA {
      if constexpr (kForm == Store::Form::kPixelRows)
        return load(values + i) * load(job_.scale + i) + load(job_.shift + i);
      return (kForm == Store::Form::kConstantRows ? Vec{} : load(values + i)) * scale + shift;
    };
  }

  template <Store::Form kForm>
  CONVFUSE_INLINE void write(Index row, Index begin, Index end) const {
    const auto scaled = source<kForm>(row);
    const Index first = row * job_.output_row;
    if (end - begin >= kLanes) {
      for (Index i = begin; i < end - kLanes; i += kLanes) store(output() + first + i, finish(scaled(i), first + i));
      store(output() + first + end - kLanes, finish(scaled(end - kLanes), first + end - kLanes));
    } else if (begin < end) {
      float few[kLanes] = {};
      if constexpr (kResidual) copy_row(residual() + first + begin, few, end - begin);
      store(few, clamp(kResidual ? scaled(begin) + load(few) : scaled(begin)));
      copy_row(few, output() + first + begin, end - begin);
    }
  }

  // Rows of pixels that have a few whole vectors.
  template <int kVectors>
  CONVFUSE_INLINE void panel() const {
    Vec scales[kVectors];
    Vec shifts[kVectors];
    unroll<kVectors>([&](auto v) CONVFUSE_LAMBDA {
      scales[v.value] = load(job_.scale + v.value * kLanes);
      shifts[v.value] = load(job_.shift + v.value * kLanes);
    });
    for (Index row = 0; row < job_.rows; ++row) {
      unroll<kVectors>([&](auto v) CONVFUSE_LAMBDA {
        const Vec value = load(job_.values + row * job_.pitch + v.value * kLanes);
        const Index place = row * job_.output_row + v.value * kLanes;
        store(output() + place, finish(value * scales[v.value] + shifts[v.value], place));
      });
    }
  }

  // Four channels of some vectors of pixels.
  template <int kVectors>
  CONVFUSE_INLINE void quad(Index row, Index column) const {
    Vec v[kVectors][4];
    const float* from = job_.values + column * job_.pitch + row;
    unroll<kVectors>([&](auto j) CONVFUSE_LAMBDA {
      __asm__("" : "+r"(from));
      unroll<4>([&](auto i) CONVFUSE_LAMBDA {
        v[j.value][i.value] =
            load_quads([&](int part) CONVFUSE_LAMBDA { return from + (4 * part + i.value) * job_.pitch; });
      });
      transpose_quads(v[j.value]);
      from += kLanes * job_.pitch;
    });
    unroll<4>([&](auto i) CONVFUSE_LAMBDA {
      if (i.value > 0 && row + i.value >= job_.rows) return;
      const Vec scale = splat(job_.scale[row + i.value]);
      const Vec shift = splat(job_.shift[row + i.value]);
      unroll<kVectors>([&](auto j) CONVFUSE_LAMBDA {
        const Index place = (row + i.value) * job_.output_row + column + j.value * kLanes;
        store(output() + place, finish(v[j.value][i.value] * scale + shift, place));
      });
    });
  }

  const Store job_;
  const Vec low_;
  const Vec high_;
};

template <typename Element, Store::Form kForm, bool kResidual>
__attribute__((noinline)) void store_as(const Store& job) {
  if constexpr (kForm == Store::Form::kTransposed) {
    Storer<Element, kResidual>(job).transposed();
  } else {
    Storer<Element, kResidual>(job).template rows<kForm>();
  }
}

template <typename Element>
void store_results(const Store& job) {
  with_constant<0, static_cast<int>(Store::Form::kConstantRows)>(
      static_cast<Index>(job.form), [&](auto form) CONVFUSE_LAMBDA {
        constexpr auto kForm = static_cast<Store::Form>(form.value);
        job.residual != nullptr ? store_as<Element, kForm, true>(job) : store_as<Element, kForm, false>(job);
      });
}

}  // namespace convfuse::cpu::CONVFUSE_ISA
