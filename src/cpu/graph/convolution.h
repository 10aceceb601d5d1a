// A convolution in a stage: one kernel for each kind of band, and the packed weights that those read.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cpu/driver/kernel.h"
#include "cpu/graph/layouts.h"
#include "cpu/graph/task.h"
#include "cpu/machine/buffers.h"

namespace convfuse::cpu {

// One convolution's weights in one format.
struct Packing {
  const CpuKernel* kernel = nullptr;  // one of those that read it
  Id convolution = 0;
  Index offset = -1;  // in the stage's shared memory, unless the weight is frozen
};

class ConvolutionTask final : public Task {
 public:
  struct Residences {
    Residence input = Residence::kBySize;
    Residence output = Residence::kBySize;
  };

  // The caller packs frozen weights, which are added to `frozen`.
  ConvolutionTask(const Part& part, int slot, Options options, Residences residences, std::vector<Packing>& frozen);

  // Only the views' boxes and strides are read. The first kind should be the commonest: the others follow its
  // algorithm.
  void add_kind(Index kind, std::span<const View> views, BufferMap& shared);

  // Those that the stage must pack before its bands.
  [[nodiscard]] const std::vector<Packing>& packings() const { return packings_; }
  [[nodiscard]] Choice choice(bool with_candidates) const;
  [[nodiscard]] Index scratch_bytes() const override { return scratch_bytes_; }
  void run(const Band& band) const override;

 private:
  struct Variant {
    std::unique_ptr<Kernel> kernel;
    Index packed = -1;  // an index among the frozen weights, or else an offset in the shared memory
  };

  Index find_packing(const CpuKernel& kernel, BufferMap& shared);

  const Part& part_;
  const graph::Node& node_;
  int slot_;
  Options options_;
  Residences residences_;
  std::vector<Packing>* frozen_;  // null unless this weight is
  std::vector<Packing> packings_;
  std::map<std::string, Index> formats_;
  std::map<std::vector<Index>, std::size_t> known_;  // variants, by all that they depend on
  std::vector<Variant> variants_;
  std::vector<std::size_t> variant_of_;  // by kind
  Lowered usual_;
  std::string algorithm_;
  Index scratch_bytes_ = 0;
};

}  // namespace convfuse::cpu
