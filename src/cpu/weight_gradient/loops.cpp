// The inner loops of the weight gradient. Compiled once for each instruction set, under the rules of kernels/simd.h.
#include "cpu/weight_gradient/loops.h"

#include "cpu/kernels/copy.h"
#include "cpu/kernels/fourier.h"

namespace convfuse::cpu::CONVFUSE_ISA {
namespace {

using gradient::Column;
using gradient::Lookahead;
using gradient::Product;
using gradient::Run;

// AVX2 registers: 12 sums + 2 vectors of the plain factor + 1 shifted value = 15 of 16, or 12 + 3 + 1. Each row's
// offset takes a general register, which allows no more than 8.
constexpr int tile_rows(int vectors) {
  const int rows = (kRegisters - 1 - vectors) / vectors;
  return rows < 8 ? rows : 8;
}

constexpr Index kLineBytes = kLineFloats * sizeof(float);

CONVFUSE_INLINE void fetch(std::uintptr_t line) { __builtin_prefetch(reinterpret_cast<const void*>(line), 0, 2); }

// Hides a value from the compiler, which would otherwise keep a multiple of it for each row, most of them on the stack.
template <typename Value>
CONVFUSE_INLINE void conceal(Value& value) {
  __asm__("" : "+r"(value));
}

template <int kRows, int kVectors, bool kLanewise>
__attribute__((noinline)) void multiply_tiles(const Product& job, Index row, Index tiles) {
  Lookahead& ahead = *job.ahead;
  std::uintptr_t stream = ahead.stream;
  float* target = job.sums + row * job.sums_row;
  for (const Index* rows = job.rows + row; tiles > 0; --tiles, rows += kRows) {
    unroll<(kRows * kVectors * kLanes + kLineFloats - 1) / kLineFloats>(
        [&](auto line) CONVFUSE_LAMBDA { prefetch_ahead(target, line.value * kLineFloats); });
    for (const std::uintptr_t end = stream + ahead.tile_bytes; stream < end; stream += 2 * kLineBytes) {
      fetch(stream);
      fetch(stream + kLineBytes);
    }
    Vec sums[kRows][kVectors] = {};
    Index offsets[kRows];
    unroll<kRows>([&](auto r) CONVFUSE_LAMBDA { offsets[r.value] = rows[r.value]; });
    const Run* run = job.runs;
    do {
      if (const std::uintptr_t* line = ahead.next; line < ahead.end) {
        ahead.next = line + ahead.per_run;
        do {
          fetch(line[0]);
          fetch(line[1]);
          line += 2;
        } while (line != ahead.next);
      }
      const float* plain = job.plain + run->plain;
      const float* shifted = job.shifted + run->shifted;
      const Index plain_step = job.plain_step;
      const Index shifted_step = job.shifted_step;
      Index left = run->length;
      do {
        conceal(shifted);
        Vec factors[kVectors];
        unroll<kVectors>([&](auto v)
                             CONVFUSE_LAMBDA { factors[v.value] = in_register(load(plain + v.value * kLanes)); });
        unroll<kRows>([&](auto r) CONVFUSE_LAMBDA {
          conceal(offsets[r.value]);
          const float* place = shifted + offsets[r.value];
          Vec(&its)[kVectors] = sums[r.value];
          if constexpr (kLanewise) {
            unroll<kVectors>([&](auto v) CONVFUSE_LAMBDA {
              its[v.value] = multiply_add(load(place + v.value * kLanes), factors[v.value], its[v.value]);
            });
          } else {
            const Vec value = splat(*place);
            unroll<kVectors>(
                [&](auto v) CONVFUSE_LAMBDA { its[v.value] = multiply_add(factors[v.value], value, its[v.value]); });
          }
        });
        plain += plain_step;
        shifted += shifted_step;
      } while (--left != 0);
    } while (++run != job.runs + job.run_count);

    const Index pitch = job.sums_row;
    const auto for_sums = [&](auto body) CONVFUSE_LAMBDA {
      unroll<kRows>([&](auto r) CONVFUSE_LAMBDA {
        Vec(&its)[kVectors] = sums[r.value];
        conceal(target);
        unroll<kVectors>([&](auto v) CONVFUSE_LAMBDA { body(target + v.value * kLanes, its[v.value]); });
        target += pitch;
      });
    };
    if (job.accumulate) {
      for_sums([](float* place, Vec sum) CONVFUSE_LAMBDA { store(place, sum + load(place)); });
    } else {
      for_sums([](float* place, Vec sum) CONVFUSE_LAMBDA { store(place, sum); });
    }
  }
  ahead.stream = stream;
}

// The tiles' heights differ by one at most, since a short one would wait for its own sums.
template <bool kLanewise>
void multiply(const Product& job) {
  with_constant<1, kMaxPanelVectors>(job.vectors, [&](auto vectors) {
    constexpr int kVectors = vectors.value;
    constexpr int kMost = tile_rows(kVectors);
    const Index tiles = (job.row_count + kMost - 1) / kMost;
    Index height = kMost;
    while (height * tiles > job.row_count) --height;
    const Index taller = job.row_count - height * tiles;
    const auto run = [&](Index rows, Index first, Index count) {
      with_constant<1, kMost>(rows,
                              [&](auto its) { multiply_tiles<its.value, kVectors, kLanewise>(job, first, count); });
    };
    if (taller > 0) run(height + 1, 0, taller);
    run(height, taller * (height + 1), tiles - taller);
  });
}

CONVFUSE_INLINE Vec magnitude(Vec x) { return reinterpret_cast<Vec>(reinterpret_cast<Bits>(x) & 0x7FFFFFFFU); }

void add(const float* from, float* to, Index floats) {
  for (Index i = 0; i < floats; i += kLanes) store(to + i, load(to + i) + load(from + i));
}

// Knuth's two-sum. An infinite total leaves nothing over.
void carry(float* sums, float* totals, Index floats) {
  for (Index i = 0; i < floats; i += kLanes) {
    const Vec a = load(totals + i);
    const Vec b = load(sums + i);
    const Vec total = a + b;
    const Vec taken = total - a;
    const Vec rest = (a - (total - taken)) + (b - taken);
    store(totals + i, total);
    store(sums + i, magnitude(rest) < splat(__builtin_inff()) ? rest : Vec{});
  }
}

void scatter(const gradient::Scatter& request) {
  const gradient::Scatter job = request;
  const Column* const end = job.columns + job.column_count;
  if (job.lane_step == 1) {
    for (const Column* column = job.columns; column != end; ++column)
      copy_row(job.from + column->from, job.to + column->to, job.lanes);
    return;
  }
  const auto adjacent = [](const Column* first) CONVFUSE_LAMBDA { return first[kLanes - 1].to - first->to < kLanes; };
  for (Index lane = 0; lane < job.lanes; lane += 4) {
    const Index count = smaller(job.lanes - lane, 4);
    const float* from = job.from + lane;
    float* to = job.to + lane * job.lane_step;
    for (const Column* column = job.columns; column != end;) {
      const Column* first = end - column >= kLanes || job.column_count < kLanes ? column : end - kLanes;
      if (job.column_count < kLanes || !adjacent(first)) {
        for (Index i = 0; i < count; ++i) to[i * job.lane_step + column->to] = from[column->from + i];
        ++column;
        continue;
      }
      Vec v[4];
      unroll<4>([&](auto i) CONVFUSE_LAMBDA {
        v[i.value] = load_quads([&](int quad) CONVFUSE_LAMBDA { return from + first[4 * quad + i.value].from; });
      });
      transpose_quads(v);
      unroll<4>([&](auto i) CONVFUSE_LAMBDA {
        if (i.value >= count) return;
        float* place = to + i.value * job.lane_step + first->to;
        prefetch_ahead(place, job.column_count);  // where the next columns usually go
        store(place, v[i.value]);
      });
      column = first + kLanes;
    }
  }
}

// The points that kernels/fourier.h asks of a filter, whose spectrum is conjugated since this is a correlation.
template <int kSize>
void fourier_filter(const Sweep& sweep, const float* from, float* to, Index vectors) {
  constexpr float kScale = 1.0F / kSize;
  float taps[kSize * kLanes] = {};
  for_lines(sweep, from, to, vectors, [&](const float* source, float* target) CONVFUSE_LAMBDA {
    for (Index tap = 0; tap < sweep.inputs; ++tap)
      store(taps + tap * kLanes, kScale * load(source + tap * sweep.from_step));
    Spectrum<kSize> spectrum;
    analyse(taps, kLanes, spectrum);
    Cursor<float> out{target, sweep.to_step};
    store(out.next(), spectrum.real[0]);
    store(out.next(), spectrum.real[kSize / 2]);
    unroll<kSize / 2 - 1>([&](auto i) CONVFUSE_LAMBDA {
      store(out.next(), spectrum.real[i.value + 1]);
      store(out.next(), -spectrum.imaginary[i.value + 1] - spectrum.real[i.value + 1]);
      store(out.next(), spectrum.real[i.value + 1] - spectrum.imaginary[i.value + 1]);
    });
  });
}

// Takes kRows rows together, so that their sums do not wait for each other.
template <int kRows>
CONVFUSE_INLINE void screen_rows(const gradient::Screen& job, Index first, Vec& squares, Vec& largest, Vec& excess) {
  Vec variances[kRows] = {};
  const float* point = job.points + first;
  for (Index p = 0; p < job.point_count; ++p, point += job.point_step) {
    const Vec weight = splat(job.weights[p]);
    unroll<kRows>([&](auto r) CONVFUSE_LAMBDA {
      const Vec value = in_register(load(point + r.value * job.row_step));
      variances[r.value] += value * weight * value;
    });
  }
  unroll<kRows>([&](auto r) CONVFUSE_LAMBDA {
    const Vec noise = square_root(variances[r.value]);
    const Vec floor = noise * job.floor;
    Vec least = splat(__builtin_inff());
    Vec most = {};
    Vec sum = noise * 0.0F;  // NaN unless the noise is finite
    float* results = job.results + first + r.value * job.row_step;
    for (Index i = 0; i < job.result_count; ++i) {
      float* place = results + job.result_places[i];
      const Vec value = load(place);
      const Vec size = magnitude(value);
      store(place, size < floor ? Vec{} : value);
      least = at_most(least, size);
      most = at_least(most, size);
      sum += value * value;
    }
    squares += sum;
    largest = at_least(largest, most);
    excess = at_least(excess, noise * job.error - least * job.tolerance);
  });
}

void screen(const gradient::Screen& request, gradient::Verdict& verdict) {
  const gradient::Screen job = request;
  for (Index lane = 0; lane < job.lanes; lane += kLanes) {
    Vec squares = {};
    Vec largest = {};
    Vec excess = {};
    Index row = 0;
    for (; row + 4 <= job.rows; row += 4) screen_rows<4>(job, row * job.row_step + lane, squares, largest, excess);
    for (; row < job.rows; ++row) screen_rows<1>(job, row * job.row_step + lane, squares, largest, excess);
    for (Index i = 0; i < smaller(kLanes, job.lanes - lane); ++i) {
      verdict.squares += squares[i];
      verdict.largest = largest[i] > verdict.largest ? largest[i] : verdict.largest;
      verdict.excess = excess[i] > verdict.excess ? excess[i] : verdict.excess;
    }
  }
}

}  // namespace

extern constinit const gradient::Loops kGradientLoops = {
    .tile_rows = {tile_rows(1), tile_rows(2), tile_rows(3)},
    .multiply = multiply<false>,
    .multiply_lanes = multiply<true>,
    .add = add,
    .carry = carry,
    .scatter = scatter,
    .fourier_filter = [](Index size) -> SweepKernel { return size == 16 ? fourier_filter<16> : fourier_filter<32>; },
    .screen = screen,
};

}  // namespace convfuse::cpu::CONVFUSE_ISA
