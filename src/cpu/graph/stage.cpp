#include "cpu/graph/stage.h"

#include "cpu/driver/plan.h"
#include "cpu/graph/blend.h"
#include "cpu/graph/folds.h"
#include "cpu/graph/layers.h"
#include "cpu/graph/maps.h"
#include "cpu/graph/moves.h"
#include "cpu/graph/unpool.h"
#include "cpu/machine/parallel.h"

namespace convfuse::cpu {

using Place = Frame::Place;

Stage::Stage(const Arranged& graph, StagePlan plan, const Storage& storage, const Options& options,
             const Target& target, FrozenWeights& frozen)
    : plan_(std::move(plan)),
      target_(target),
      frame_(graph, plan_, storage),
      workers_(workers_worth_waking(plan_.banding.work, std::min(plan_.banding.bands.count(), target.threads))) {
  Index task_bytes = 0;
  for (int slot = 0; slot < part_.count(); ++slot) {
    if (std::unique_ptr<Task> task = part_.slot(slot).member ? make_task(slot, options, frozen) : nullptr) {
      task_bytes = std::max(task_bytes, task->scratch_bytes());
      steps_.push_back({.slot = slot, .task = std::move(task)});
      fences_ |= streams(slot);
    }
  }
  buffers_offset_ = round_up(part_.count() * Index{sizeof(View)}, kWorkspaceAlignment);
  task_offset_ = buffers_offset_ + round_up(frame_.buffer_bytes(), kWorkspaceAlignment);
  scratch_bytes_ = task_offset_ + round_up(task_bytes, kWorkspaceAlignment);
}

std::unique_ptr<Task> Stage::make_task(int slot, const Options& options, FrozenWeights& frozen) {
  const graph::Node& node = part_.node(slot);
  const Place place = frame_.place(slot);
  if (place == Place::kAssembled || place == Place::kSlice || place == Place::kRegister) return nullptr;
  const bool stream = place == Place::kStored && streams(slot);
  if (node.is<graph::Convolve>()) return make_convolution(slot, options, frozen);
  if (node.is<graph::WeightGradient>()) return make_correlation(slot, options);
  if (node.is<graph::Blend>()) return blend_task(part_, slot);
  if (node.is<graph::Unpool>()) return unpool_task(part_, slot);
  if (node.is<graph::Window>()) return pool_task(part_, slot);
  if (node.is<graph::Reduce>()) return reduce_task(part_, slot);
  if (node.is<graph::Map, graph::Slope>()) {
    std::vector<int> group;
    for (int member = 0; member <= slot; ++member) {
      if (frame_.group(member) == slot) group.push_back(member);
    }
    const auto is_far = [&](int other) { return residence(other) != Residence::kNear; };
    return map_task(part_, group, *target_.kernels, stream, is_far);
  }
  if (!node.is<graph::Statistic>()) return move_task(part_, slot, stream);

  const auto same = std::ranges::find_if(tallies_, [&](const Tally* tally) { return tally->serves(node); });
  std::unique_ptr<Tally> tally =
      same == tallies_.end() ? std::make_unique<Tally>(part_, slot, plan_.banding.bands, shared_) : nullptr;
  statistics_.emplace_back(slot, tally ? tally.get() : *same);
  if (tally) tallies_.push_back(tally.get());
  return tally;
}

template <typename Convolving>
void Stage::add_kinds(Convolving& task) const {
  std::vector<View> views(static_cast<std::size_t>(part_.count()));
  for (const Extents& cuts : frame_.kinds()) {
    frame_.shape_views(cuts, views);
    task.add_kind(frame_.kind(cuts), views);
  }
}

std::unique_ptr<Task> Stage::make_convolution(int slot, Options options, FrozenWeights& frozen) {
  const bool lone = plan_.banding.lone;
  options.threads = lone ? static_cast<int>(target_.threads) : 1;
  options.prepacked = !lone || has_frozen_weight(part_.nodes(), part_.node(slot));
  ConvolutionTask::Residences residences;
  if (!lone) residences = {.input = residence(part_.slot(slot).operands[0]), .output = residence(slot)};
  auto task = std::make_unique<ConvolutionTask>(part_, slot, std::move(options), residences);
  add_kinds(*task);
  if (task->packed_bytes() > 0 && has_frozen_weight(part_.nodes(), part_.node(slot))) {
    task->read_frozen(std::ssize(frozen));
    frozen.push_back(task.get());
  } else if (task->packed_bytes() > 0) {
    const auto offset = static_cast<Index>(shared_.reserve<std::byte>(task->packed_bytes()).offset);
    task->read_shared(offset);
    packers_.emplace_back(task.get(), offset);
  }
  convolutions_.push_back(task.get());
  return task;
}

std::unique_ptr<Task> Stage::make_correlation(int slot, Options options) {
  options.threads = plan_.banding.lone ? static_cast<int>(target_.threads) : 1;
  auto task = std::make_unique<CorrelationTask>(part_, slot, plan_.banding.bands, std::move(options), shared_);
  add_kinds(*task);
  correlations_.push_back(task.get());
  return task;
}

Residence Stage::residence(int slot) const {
  if (frame_.place(slot) == Place::kSlice) return residence(part_.slot(slot).operands[0]);
  const Index bytes = graph::volume(part_.node(slot).shape) * kFloat;
  if (frame_.place(slot) == Place::kBuffer || bytes <= target_.core_cache / 2) return Residence::kNear;
  return streams(slot) ? Residence::kMemory : Residence::kFar;
}

bool Stage::streams(int slot) const {
  return part_.slot(slot).root && graph::volume(part_.node(slot).shape) * kFloat > 2 * target_.shared_cache &&
         (frame_.place(slot) == Place::kBuffer || !frame_.is_read(slot));
}

void Stage::run(const Memory& memory, const Context& context) const {
  if (!packers_.empty()) pack(memory, context);
  for (const Tally* tally : tallies_) tally->clear(memory.shared);
  if (plan_.banding.bands.count() == 1) {
    run_band(memory, 0, memory.scratch, context);
  } else {
    Tickets tickets(plan_.banding.bands.count(), workers_);
    run_workers(context, target_.threads, workers_, [&](Index worker) {
      for (Index band = 0; tickets.take(band, worker);)
        run_band(memory, band, memory.scratch + worker * memory.scratch_pitch, context);
    });
  }
  for (const CorrelationTask* task : correlations_)
    task->finish(*target_.kernels, memory.shared, frame_.stored_view(task->slot(), memory.addresses));
  for (const Tally* tally : tallies_) tally->combine(memory.shared);
  for (const auto& [slot, tally] : statistics_) {
    tally->finish(part_.node(slot), memory.shared, frame_.stored_view(slot, memory.addresses));
  }
}

void Stage::run_alone(const Memory& memory, Index worker, const Context& context) const {
  for (Index band = 0; band < plan_.banding.bands.count(); ++band) {
    run_band(memory, band, memory.scratch + worker * memory.scratch_pitch, context);
  }
}

void Stage::pack(const Memory& memory, const Context& context) const {
  Index jobs = 0;
  Index floats = 0;
  for (const auto& [task, offset] : packers_) {
    jobs += task->packing_jobs();
    floats += task->packed_bytes() / kFloat;
  }
  Tickets tickets(jobs);
  run_workers(context, target_.threads, packing_workers(floats, std::min(workers_, jobs)), [&](Index worker) {
    for (Index job = 0; tickets.take(job);) {
      auto packer = packers_.begin();
      for (; job >= packer->first->packing_jobs(); ++packer) job -= packer->first->packing_jobs();
      packer->first->pack_job(memory.addresses[packer->first->node().operands[1]], job, memory.shared + packer->second,
                              memory.scratch + worker * memory.scratch_pitch + task_offset_);
    }
  });
}

void Stage::run_band(const Memory& memory, Index number, std::byte* scratch, const Context& context) const {
  const Bands& bands = plan_.banding.bands;
  const std::span views(reinterpret_cast<View*>(scratch), static_cast<std::size_t>(part_.count()));
  Band band{.kernels = target_.kernels,
            .call = memory.call,
            .context = &context,
            .views = views,
            .number = number,
            .shared = memory.shared,
            .scratch = scratch + task_offset_};
  for (int axis = kAxes - 1; number > 0; number /= bands.cuts(axis--)) band.cuts[axis] = number % bands.cuts(axis);
  band.kind = frame_.kind(band.cuts);
  frame_.shape_views(band.cuts, views);
  frame_.point_views(memory.addresses, scratch + buffers_offset_, views);
  for (const Step& step : steps_) {
    if (views[step.slot].empty() && !part_.node(step.slot).is<graph::WeightGradient>()) continue;
    step.task->run(band);
    if (!part_.slot(step.slot).root || frame_.place(step.slot) != Place::kBuffer) continue;
    Box share;
    for (int axis = 0; axis < kAxes; ++axis)
      share[axis] = part_.share(step.slot, axis, bands.cut(axis, band.cuts[axis]));
    if (graph::volume(sizes(share)) == 0) continue;
    copy_box(*target_.kernels, views[step.slot], frame_.stored_view(step.slot, memory.addresses), share,
             streams(step.slot));
  }
  if (fences_) target_.kernels->fence();
}

}  // namespace convfuse::cpu
