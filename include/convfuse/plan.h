// Chooses how to compute a Problem, and runs it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "convfuse/problem.h"

namespace convfuse {

enum class Device : std::uint8_t { kCpu, kCuda };

struct Options {
  Device device = Device::kCpu;
  int device_index = 0;      ///< CUDA: the device's ordinal
  int threads = 0;           ///< CPU: how many workers to plan for; 0 takes OpenMP's default
  bool allow_tf32 = false;   ///< CUDA: tensor cores may round the operands to TF32, unless $NVIDIA_TF32_OVERRIDE is 0
  bool direct_only = false;  ///< No transform algorithm, which may round about 100 times as much as a direct sum
  bool prepacked = false;    ///< The caller calls Plan::pack once, and passes the result to every run
  /// Restricts the choice to the candidates with this name, or with a name that begins with it and a slash.
  std::string algorithm = {};
  /// CPU: "avx512", "avx2", "neon" or "baseline". Empty takes $CONVFUSE_ISA, or else the best that the machine has.
  std::string instruction_set = {};
  /// GraphPlan on CUDA: a tensor that one kernel stores for another may be rounded to this type.
  Type intermediate_type = Type::kFloat32;
};

/// One way to compute a problem. Names and costs are for people and tests; they change between releases.
struct Candidate {
  std::string name;
  std::string refusal;  ///< Why it does not apply; empty if it does
  double seconds = 0;   ///< The cost model's estimate
};

/// The address of a tensor of any Type, for the fields and parameters that are declared with `float`. The memory is
/// read and written in the plan's type for that tensor, and needs only that type's alignment.
inline float* tensor_at(void* data) { return static_cast<float*>(data); }
inline const float* tensor_at(const void* data) { return static_cast<const float*>(data); }

/// The value of one step's operand: `data` if the step has strides, `scalar` if not.
struct Operand {
  const float* data = nullptr;
  float scalar = 0;
};

/// The memory of one run, all on the plan's device. `output` and `workspace` overlap nothing else.
struct Arguments {
  const float* input = nullptr;
  const float* weight = nullptr;
  const float* bias = nullptr;             ///< [out_channels], contiguous, if the problem has a bias
  std::span<const Operand> operands = {};  ///< Host memory; one for each step, whether or not it takes an operand
  float* output = nullptr;
  void* workspace = nullptr;     ///< Plan::workspace_bytes() of scratch, at any alignment
  const void* packed = nullptr;  ///< What Plan::pack wrote, if the plan is `prepacked`
};

/// Lends the caller's threads to the library.
class Executor {
 public:
  virtual ~Executor() = default;
  /// Calls `task(state, worker)` once for each worker in [0, workers), and returns when all have returned.
  /// Tasks never wait for each other, so they may run in any order and on any number of threads.
  virtual void run(int workers, void (*task)(void* state, int worker), void* state) = 0;
};

/// Where the work runs.
struct Context {
  Executor* executor = nullptr;  ///< CPU; OpenMP if null
  void* stream = nullptr;        ///< CUDA: a CUstream or cudaStream_t
};

/// Every candidate for the problem: those that apply, cheapest first, and then those that do not.
std::vector<Candidate> candidates(const Problem& problem, const Options& options = {});

/// The instruction sets that this build has and this machine runs, best first.
std::vector<std::string> instruction_sets();

/// An immutable recipe for one problem. Copies are cheap, and threads may share one, each with its own workspace.
class Plan {
 public:
  /// Throws std::invalid_argument for an invalid problem or option, and std::runtime_error for an unusable device.
  explicit Plan(const Problem& problem, const Options& options = {});

  [[nodiscard]] const Dims& output_shape() const;
  [[nodiscard]] const std::string& algorithm() const;
  [[nodiscard]] std::size_t workspace_bytes() const;
  /// 0 unless the plan is `prepacked`, and 0 too if its algorithm reads the weights in place.
  [[nodiscard]] std::size_t packed_bytes() const;
  /// Plans with equal values here can share their packed weights, whatever their batch and image sizes.
  [[nodiscard]] const std::string& packed_format() const;

  /// Rearranges the weights into `packed_bytes()` at `packed`, which is aligned to 64 bytes.
  void pack(const float* weight, void* packed, const Context& context = {}) const;
  /// Allocates nothing, and gives the same bits for the same arguments. On CUDA it only enqueues work, except that the
  /// first input or output that is not aligned to 16 bytes compiles one more kernel; that leaves a stream capture
  /// intact.
  void run(const Arguments& arguments, const Context& context = {}) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace convfuse
