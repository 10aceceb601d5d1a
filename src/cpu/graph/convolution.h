// A convolution in a stage: one kernel for each kind of band, and the packed weights that those read.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cpu/driver/kernel.h"
#include "cpu/graph/task.h"

namespace convfuse::cpu {

class ConvolutionTask final : public Task {
 public:
  struct Residences {
    Residence input = Residence::kBySize;
    Residence output = Residence::kBySize;
  };

  ConvolutionTask(const Part& part, int slot, Options options, Residences residences);

  // Only the views' boxes and strides are read. The commonest kind comes first: the others follow its algorithm.
  void add_kind(Index kind, std::span<const View> views);

  // Where the packed weights are: among the call's, or at an offset in the stage's shared memory.
  void read_frozen(Index which) { frozen_ = which; }
  void read_shared(Index offset) { shared_offset_ = offset; }

  // The packed weights have a part for each format and range of output channels that some band reads.
  [[nodiscard]] Index packed_bytes() const { return packed_bytes_; }
  [[nodiscard]] std::string packed_format() const;
  void pack(const void* weight, std::byte* packed, const Context& context) const;
  [[nodiscard]] Index packing_jobs() const { return packing_jobs_; }
  void pack_job(const void* weight, Index job, std::byte* packed, std::byte* scratch) const;

  [[nodiscard]] const graph::Node& node() const { return part_.node(slot_); }
  [[nodiscard]] Choice choice(bool with_candidates) const;
  [[nodiscard]] Index scratch_bytes() const override { return scratch_bytes_; }
  void run(const Band& band) const override;

 private:
  // How a kind of band is computed.
  struct Recipe {
    const CpuKernel* kernel = nullptr;
    Index weight = 0;   // the offset of its first filter, in bytes
    Index packed = -1;  // likewise, unless it reads no packed weights

    [[nodiscard]] const float* filters(const void* all) const {
      return tensor_at(static_cast<const std::byte*>(all) + weight);
    }
  };

  const CpuKernel& kernel_for(const Box& box, std::span<const Extents> strides, Type type);

  const Part& part_;
  int slot_;
  Options options_;
  Residences residences_;
  std::map<std::vector<Index>, std::unique_ptr<Kernel>> kernels_;  // by all that they depend on
  std::vector<Recipe> recipes_;                                    // by kind
  std::map<std::string, Recipe> packings_;                         // by format and channels
  Lowered usual_;
  std::string algorithm_;
  Index scratch_bytes_ = 0;
  Index packed_bytes_ = 0;
  Index packing_jobs_ = 0;
  Index frozen_ = -1;
  Index shared_offset_ = 0;
};

}  // namespace convfuse::cpu
