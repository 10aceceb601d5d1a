#include "cpu/graph/schedule.h"

#include <deque>
#include <map>

#include "core/graph/layers.h"
#include "cpu/graph/stage.h"
#include "cpu/graph/storage.h"
#include "cpu/machine/parallel.h"

namespace convfuse::cpu {
namespace {

// The workspace has the stored nodes, then what a stage's bands share, then the workers' scratch. All stages use the
// same scratch, so that it stays in the cache.
class StagedSchedule final : public graph::Schedule {
 public:
  StagedSchedule(const graph::Nodes& nodes, const Options& options)
      : target_(describe(options)), graph_(arrange(graph::with_epilogues(nodes), options, target_)) {
    std::vector<StagePlan> plans = cut_into_stages(graph_, options, target_);
    storage_ = std::make_unique<const Storage>(graph_, plans);
    double early_work = 0;
    Index workers = 1;
    for (StagePlan& plan : plans) {
      const Stage& stage = stages_.emplace_back(graph_, std::move(plan), *storage_, options, target_, frozen_);
      shared_bytes_ = std::max(shared_bytes_, round_up(stage.shared_bytes(), kWorkspaceAlignment));
      scratch_bytes_ = std::max(scratch_bytes_, stage.scratch_bytes());
      if (stage.workers() > 1 || stage.plan().early) scratch_pitch_ = std::max(scratch_pitch_, stage.scratch_bytes());
      workers = std::max(workers, stage.workers());
      if (stage.plan().early) {
        ++early_;
        early_work += stage.plan().banding.work;
      }
    }
    early_workers_ = workers_worth_waking(early_work, std::clamp<Index>(early_, 1, target_.threads));
    scratch_bytes_ = std::max(scratch_bytes_, scratch_pitch_ * std::max(workers, early_workers_));
  }

  [[nodiscard]] std::size_t workspace_bytes() const override {
    return storage_->bytes() + shared_bytes_ + scratch_bytes_;
  }

  [[nodiscard]] std::vector<PackedWeight> packed_weights() const override {
    std::vector<PackedWeight> weights;
    for (const ConvolutionTask* task : frozen_) {
      const graph::Node& node = task->node();
      weights.push_back({.input = graph_.nodes[node.operands[1]].as<graph::Given>()->argument,
                         .convolution = node.as<graph::Convolve>()->origin,
                         .bytes = static_cast<std::size_t>(task->packed_bytes()),
                         .format = task->packed_format()});
    }
    return weights;
  }

  [[nodiscard]] std::vector<Choice> choices(bool with_candidates) const override {
    std::map<int, Choice> made;  // once each, though two stages may compute one
    for (const Stage& stage : stages_) {
      for (const ConvolutionTask* task : stage.convolutions()) {
        Choice choice = task->choice(with_candidates);
        made.try_emplace(choice.convolution.index, std::move(choice));
      }
    }
    std::vector<Choice> all;
    all.reserve(made.size());
    for (auto& entry : made) all.push_back(std::move(entry.second));
    for (const Stage& stage : stages_) {
      for (const CorrelationTask* task : stage.correlations()) all.push_back(task->choice());
    }
    return all;
  }

  void pack(std::size_t which, const void* weight, std::byte* packed, const Context& context) const override {
    frozen_[which]->pack(weight, packed, context);
  }

  void run(const graph::Call& call, const Context& context) const override {
    const Memory memory{.call = &call,
                        .addresses = storage_->addresses(call, call.workspace),
                        .shared = call.workspace + storage_->bytes(),
                        .scratch = call.workspace + storage_->bytes() + shared_bytes_,
                        .scratch_pitch = scratch_pitch_};
    Tickets tickets(early_);
    run_workers(context, target_.threads, early_workers_, [&](Index worker) {
      for (Index index = 0; tickets.take(index);) stages_[index].run_alone(memory, worker, context);
    });
    for (Index index = early_; index < std::ssize(stages_); ++index) stages_[index].run(memory, context);
  }

 private:
  Target target_;
  Arranged graph_;
  std::unique_ptr<const Storage> storage_;
  std::deque<Stage> stages_;
  FrozenWeights frozen_;
  Index early_ = 0;  // stages
  Index early_workers_ = 1;
  Index shared_bytes_ = 0;
  Index scratch_bytes_ = 0;
  Index scratch_pitch_ = 0;
};

}  // namespace

std::unique_ptr<graph::Schedule> schedule(const graph::Nodes& nodes, const Options& options) {
  return std::make_unique<StagedSchedule>(nodes, options);
}

}  // namespace convfuse::cpu
