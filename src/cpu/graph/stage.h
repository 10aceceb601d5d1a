// Runs one stage: packs its weights, shares its bands out among the threads, and finishes its statistics.
#pragma once

#include "cpu/graph/convolution.h"
#include "cpu/graph/correlation.h"
#include "cpu/graph/frame.h"
#include "cpu/graph/tally.h"

namespace convfuse::cpu {

// The memory of one run.
struct Memory {
  const graph::Call* call = nullptr;
  float* const* addresses = nullptr;  // of the stored nodes
  std::byte* shared = nullptr;
  std::byte* scratch = nullptr;  // of the first worker
  Index scratch_pitch = 0;
};

using FrozenWeights = std::vector<const ConvolutionTask*>;

class Stage {
 public:
  // It adds its convolutions whose weights the caller packs to `frozen`.
  Stage(const Arranged& graph, StagePlan plan, const Storage& storage, const Options& options, const Target& target,
        FrozenWeights& frozen);
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;

  [[nodiscard]] const StagePlan& plan() const { return plan_; }
  [[nodiscard]] Index workers() const { return workers_; }
  [[nodiscard]] Index scratch_bytes() const { return scratch_bytes_; }  // of each worker
  [[nodiscard]] Index shared_bytes() const { return shared_.bytes(); }
  [[nodiscard]] const std::vector<const ConvolutionTask*>& convolutions() const { return convolutions_; }
  [[nodiscard]] const std::vector<const CorrelationTask*>& correlations() const { return correlations_; }

  void run(const Memory& memory, const Context& context) const;
  // All of an early stage, in this worker's scratch.
  void run_alone(const Memory& memory, Index worker, const Context& context) const;

 private:
  struct Step {
    int slot = 0;
    std::unique_ptr<Task> task;
  };

  std::unique_ptr<Task> make_task(int slot, const Options& options, FrozenWeights& frozen);
  std::unique_ptr<Task> make_convolution(int slot, Options options, FrozenWeights& frozen);
  std::unique_ptr<Task> make_correlation(int slot, Options options);
  template <typename Convolving>
  void add_kinds(Convolving& task) const;
  [[nodiscard]] Residence residence(int slot) const;
  // Whether a root is too large for any cache, and no task reads it back.
  [[nodiscard]] bool streams(int slot) const;
  void pack(const Memory& memory, const Context& context) const;
  void run_band(const Memory& memory, Index number, std::byte* scratch, const Context& context) const;

  StagePlan plan_;
  const Part& part_ = plan_.part;
  Target target_;
  Frame frame_;
  Index workers_;
  std::vector<Step> steps_;
  std::vector<const ConvolutionTask*> convolutions_;
  std::vector<const CorrelationTask*> correlations_;
  std::vector<const Tally*> tallies_;
  std::vector<std::pair<int, const Tally*>> statistics_;           // by slot
  std::vector<std::pair<const ConvolutionTask*, Index>> packers_;  // with their places in the shared memory
  bool fences_ = false;
  BufferMap shared_;
  // A worker's scratch has the views, the buffers and the running task's own.
  Index buffers_offset_ = 0;
  Index task_offset_ = 0;
  Index scratch_bytes_ = 0;
};

}  // namespace convfuse::cpu
