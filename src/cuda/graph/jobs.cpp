#include "cuda/graph/jobs.h"

#include <algorithm>
#include <bit>

#include "cuda/graph/expression.h"
#include "cuda/launch/costs.h"
#include "cuda/launch/members.h"

namespace convfuse::cuda {
namespace {

using device::kJobThreads;
using graph::kBatch;
using graph::kChannel;
using std::to_string;

constexpr Index kMaxRowValues = 32;            // that a thread keeps in registers
constexpr double kMaxRowInstructions = 2500;   // that are unrolled
constexpr double kMaxRoundInstructions = 160;  // of all the points that one thread takes
constexpr Index kWarpPartials = 256;           // more than this for one statistic get a whole block

Job begin(const char* kind) {
  Job job;
  job.kind = kind;
  job.add("Share", "share", device::Share{});
  return job;
}

void finish(Job& job, const std::string& definitions, const std::string& statements) {
  job.code = definitions + "  CONVFUSE_INLINE void run(Word block) const {\n" + statements + "  }\n";
}

// A row of run-time length is rounded up, so that few lengths need code of their own.
Index row_steps(const Walk& walk, const Expression& expression) {
  Index steps = ceil_div(walk.row_length, walk.lanes * walk.vector);
  if (walk.row_axis != kChannel) steps = static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(steps)));
  const Index values = steps * walk.vector;
  return values <= kMaxRowValues && static_cast<double>(values) * expression.instructions <= kMaxRowInstructions ? steps
                                                                                                                 : 0;
}

// A thread needs 16 bytes or more in flight to keep DRAM busy.
Index point_rounds(const Walk& walk, const Expression& expression) {
  Index rounds = graph::pixels(walk.shape) == 1 ? 1 : walk.vector > 1 ? 2 : 4;
  while (rounds > 1 && static_cast<double>(rounds * walk.vector) * expression.instructions > kMaxRoundInstructions)
    rounds /= 2;
  return rounds;
}

const char* method_of(Fold fold) {
  return fold == Fold::kSum ? "sum" : fold == Fold::kMean ? "mean" : fold == Fold::kVariance ? "variance" : "extreme";
}

}  // namespace

// For a job that evaluates the expression at so many values.
double JobMaker::cycles(const Expression& expression, Index stored_bytes, Index values, Index vector) const {
  constexpr double kIssuedLanes = 4 * 32;  // by a multiprocessor in one cycle
  auto moved = static_cast<double>(stored_bytes);
  for (const Id id : expression.loaded)
    moved += static_cast<double>(graph::volume(nodes_[id].shape) * bytes_of(homes_[id].type));
  const double each = expression.instructions + rates().job_point_instructions / static_cast<double>(vector);
  return overlapped({dram_cycles(moved / kFloatBytes, gpu_),
                     static_cast<double>(values) * each / kIssuedLanes / gpu_.multiprocessors,
                     rates().memory_latency_cycles});
}

Job JobMaker::store(const Expression& expression, const Home& target) const {
  const Walk walk = walk_to_store(nodes_, homes_, expression, target);
  const Extents& shape = nodes_[expression.root].shape;
  const device::Domain domain = walk.domain();
  Job job = begin(walk.row_axis >= 0 ? "rows" : "points");
  job.add("Domain", "domain", domain);
  ExpressionWriter writer(nodes_, homes_, expression, walk, job);
  std::string text;
  if (walk.row_axis < 0) {
    const Index rounds = point_rounds(walk, expression);
    job.blocks = ceil_div(domain.count, rounds * kJobThreads);
    text = "    store_points<Walk, " + to_string(rounds) + ">(block, domain, ";
  } else {
    job.blocks = ceil_div(domain.count, kJobThreads / walk.lanes);
    text = "    const Row<Walk, " + to_string(row_steps(walk, expression)) + "> row(block, domain);\n";
    text += writer.reductions();
    const Index length = shape[walk.row_axis];
    text += length == 1 ? "    row.store_one(" : "    row.store(" + writer.row_length(length) + ", ";
  }
  text += writer.target({shape, target}) + ", ";
  text += writer.function(expression.root) + ");\n";
  finish(job, walk.definition(), text);
  job.cycles = cycles(expression, graph::volume(shape) * bytes_of(target.type),
                      graph::volume(walk.shape) * walk.row_length, walk.vector);
  return job;
}

Job JobMaker::measure(const Expression& expression, Fold fold, Partials& partials) const {
  const Walk walk = walk_to_measure(nodes_, homes_, expression);
  const Index steps = walk.lanes == 1 ? 64 : 16;
  const Index vectors = graph::pixels(walk.shape) / walk.vector;
  partials.parts = ceil_div(vectors, walk.lanes * steps);
  device::Domain domain = walk.domain();
  domain.count = walk.shape[kBatch] * walk.shape[kChannel] * partials.parts;
  partials.home = homes_.add_buffer(checked_product({domain.count, sizeof(device::Partial)}, "the workspace"));

  Job job = begin("measure");
  job.add("Domain", "domain", domain);
  job.add("Extent", "parts", extent(partials.parts));
  job.add("Offset", "vectors", vectors);
  job.bind(partials.home, Binding::Use::kWritten);
  job.add("Partial*", "partials", Index{});
  const std::string function = ExpressionWriter(nodes_, homes_, expression, walk, job).function(expression.root);
  finish(job, walk.definition(),
         std::string("    measure<Walk, ") + fold_name(fold) + (fold == Fold::kVariance ? ", true, " : ", false, ") +
             to_string(steps) + ">(block, domain, parts, vectors, partials, " + function + ");\n");
  job.blocks = ceil_div(domain.count, kJobThreads / walk.lanes);
  job.cycles = cycles(expression, 0, graph::volume(walk.shape), walk.vector);
  return job;
}

Job JobMaker::conclude(const Partials& partials, const std::vector<Id>& statistics) const {
  constexpr Index kWarps = kJobThreads / 32;
  const graph::Node& first = nodes_[statistics.front()];
  const auto [fold, group_channels, over_batch] = *first.as<graph::Statistic>();
  const Extents& input = nodes_[first.operands[0]].shape;
  device::Groups groups = {};
  groups.per_sample = input[kChannel] / group_channels;
  groups.samples = over_batch ? input[kBatch] : 1;
  groups.results = input[kBatch] / groups.samples * groups.per_sample;
  groups.partials = group_channels * partials.parts;
  groups.copies = first.shape[kChannel] / groups.per_sample;
  groups.warps = groups.samples * groups.partials > kWarpPartials ? kWarps : 1;
  groups.values = static_cast<double>(groups.samples * group_channels * graph::pixels(input));

  Job job = begin("conclude");
  job.add("Groups", "groups", groups);
  job.bind(partials.home, Binding::Use::kRead);
  job.add("const Partial*", "partials", Index{});
  const bool extreme = fold == Fold::kMinimum || fold == Fold::kMaximum;
  const std::string total = extreme ? std::string("Extreme<") + fold_name(fold) + ">" : "Sums";
  std::string text = "    conclude<" + total + (over_batch ? ", true" : ", false") +
                     ">(block, groups, partials, [&](Offset sample, Offset channel, const " + total + "& total) {\n";
  for (const Id id : statistics) {
    device::Tensor tensor = {};
    std::ranges::copy(homes_[id].strides, tensor.strides);
    job.bind(homes_[id], Binding::Use::kWritten);
    text += "      put<" + type_name(homes_[id].type) + ">(" +
            job.add("Tensor", 't' + to_string(job.bindings.size()), tensor) + ", sample, channel, total." +
            method_of(nodes_[id].as<graph::Statistic>()->fold) + "(groups.values));\n";
  }
  finish(job, "", text + "    });\n");
  job.blocks = ceil_div(groups.results, kWarps / groups.warps);
  constexpr Index kLoadsInFlight = 4 * Index{32};  // for each warp
  const Index waits = ceil_div(groups.samples * groups.partials, kLoadsInFlight * groups.warps);
  job.cycles = static_cast<double>(waits) * rates().memory_latency_cycles;
  return job;
}

}  // namespace convfuse::cuda
