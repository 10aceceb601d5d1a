#include "cpu/driver/passes.h"

#include <algorithm>
#include <utility>

#include "core/rewrites.h"
#include "cpu/driver/patches.h"
#include "cpu/epilogue/statistics.h"

namespace convfuse::cpu {
namespace {

double output_bytes(const Lowered& problem) {
  return real(problem.batch * problem.all_out_channels() * problem.output_pixels()) *
         real(bytes_of(problem.output_type));
}

Residence output_residence(const Lowered& problem, const Target& target, Index workers) {
  if (problem.output_residence != Residence::kBySize) return problem.output_residence;
  const double bytes = output_bytes(problem);
  if (bytes <= real(target.core_cache * workers)) return Residence::kNear;
  return bytes > real(2 * target.shared_cache) ? Residence::kMemory : Residence::kFar;
}

Lowered with_cheapest_passes(Lowered problem, const Target& target) {
  // Convolving twice beats a round trip through memory for the shortest sums.
  const bool short_sums = problem.in_channels * problem.kernel_volume() < 2 * target.lanes();
  if (short_sums && output_bytes(problem) > real(target.shared_cache)) {
    problem.passes = convolving_twice(std::move(problem.passes));
  }
  problem.passes = with_affine_steps_waiting(std::move(problem.passes));
  return problem;
}

}  // namespace

PassDriver::PassDriver(Lowered problem, const Target& target, const Partition& partition, BufferMap scratch,
                       BufferMap& workspace)
    : problem_(with_cheapest_passes(std::move(problem), target)),
      target_(target),
      workers_(partition.workers(problem_.batch, target.threads)),
      lots_(partition, problem_.batch, workers_),
      sink_scratch_(scratch.reserve<float>(Sink::kScratchFloats)),
      prefetch_lines_(scratch.reserve<PrefetchQueue::Range>(Prefetcher::kCapacity)) {
  scratch_bytes_ = scratch.bytes();
  all_scratch_ = workspace.reserve<std::byte>(workers_ * scratch_bytes_);

  // The passes take turns with the same tables, sums and statistics.
  Index table_floats = 0;
  Index groups = 0;
  for (const Pass& pass : problem_.passes) {
    if (pass.source != Pass::Source::kSums)
      table_floats = std::max(table_floats, FoldedSteps::table_floats(problem_, pass));
    if (pass.statistics) groups = std::max(groups, pass.statistics->groups);
  }
  tables_ = workspace.reserve<float>(table_floats);
  if (problem_.output_type != Type::kFloat32 && problem_.passes.back().source == Pass::Source::kOutput) {
    unrounded_ = workspace.reserve<float>(problem_.batch * problem_.output.batch);
  }
  if (std::ranges::any_of(problem_.passes, &Pass::sums)) {
    moments_ = workspace.reserve<Moments>(problem_.batch * lots_.per_image * problem_.all_out_channels());
  }
  if (groups > 0) distributions_ = workspace.reserve<Distribution>(problem_.batch * groups);
}

void PassDriver::run(const Convolver& algorithm, const Call& call, const float* packed, const Context& context) const {
  const Factors factors{.input = Input(problem_, *target_.kernels, call), .weight = call.weight, .packed = packed};
  const StepInputs inputs{.problem = &problem_,
                          .kernels = target_.kernels,
                          .call = &call,
                          .distributions = distributions_.in(call.workspace)};
  const PartialMoments moments{.problem = problem_, .moments = moments_.in(call.workspace), .lots = lots_.per_image};
  for (const Pass& pass : problem_.passes) {
    if (pass.source == Pass::Source::kSums) {
      moments.follow(pass.steps, inputs);
    } else {
      const FoldedSteps folded(pass, inputs, tables_.in(call.workspace));
      if (pass.sums()) moments.clear();
      if (pass.source == Pass::Source::kConvolution) {
        convolve(algorithm, factors, destination(pass, folded, call), context);
      } else {
        revisit(destination(pass, folded, call), context);
      }
      if (pass.sums()) moments.combine();
    }
    if (pass.statistics) moments.describe_groups(*pass.statistics, distributions_.in(call.workspace));
    if (pass.reduction) moments.reduce(*pass.reduction, *target_.kernels, call.output);
  }
}

Destination PassDriver::destination(const Pass& pass, const FoldedSteps& folded, const Call& call) const {
  const Residence residence = output_residence(problem_, target_, workers_);
  const bool writes_long_rows =
      pass.source == Pass::Source::kConvolution && problem_.output.spatial[2] == 1 && lots_.partition.long_rows;
  float* revisited = unrounded_ ? unrounded_->in(call.workspace) : tensor_at(call.output);
  const bool last = &pass == &problem_.passes.back();
  void* output = last ? call.output : revisited;
  const Type type = last ? problem_.output_type : Type::kFloat32;
  return {.problem = &problem_,
          .kernels = target_.kernels,
          .call = &call,
          .folded = &folded,
          .output = pass.stores ? output : nullptr,
          .type = type,
          .stored = revisited,
          .moments = pass.sums() ? moments_.in(call.workspace) : nullptr,
          .lots = lots_.per_image,
          .prefetch = residence != Residence::kNear,
          .stream = writes_long_rows && type == Type::kFloat32 && residence == Residence::kMemory};
}

// Calls `task(sink, scratch, worker)` on each worker.
template <typename Task>
void PassDriver::run_with_sinks(const Destination& to, const Context& context, Task task) const {
  run_workers(context, target_.threads, workers_, [&](Index worker) {
    std::byte* scratch = all_scratch(*to.call) + worker * scratch_bytes_;
    Sink sink(to, sink_scratch_.in(scratch));
    task(sink, scratch, worker);
  });
}

void PassDriver::convolve(const Convolver& algorithm, const Factors& factors, const Destination& to,
                          const Context& context) const {
  Tickets tickets(lots_.count(), workers_);
  run_with_sinks(to, context, [&](Sink& sink, std::byte* scratch, Index number) {
    Worker worker(factors, scratch, sink, prefetch_lines_.in(scratch), lots_, tickets, number);
    algorithm.work(worker);
  });
}

// Patches belong to no lot, so such a pass stores and takes no sums.
void PassDriver::revisit(const Destination& to, const Context& context) const {
  const Patches patches(problem_);
  Tickets tickets(patches.count(), workers_);
  run_with_sinks(to, context, [&](Sink& sink, std::byte* /*scratch*/, Index worker) {
    for (Index patch = 0; tickets.take(patch, worker);) patches.revisit(patch, sink);
  });
}

}  // namespace convfuse::cpu
