// The part of the CUDA driver that convfuse uses. Every failure is a std::runtime_error that names its cause.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "core/arithmetic.h"
#include "cuda/device/arguments.h"

namespace convfuse::cuda {

struct Gpu {
  int ordinal = 0;
  std::string name;
  int capability = 0;  // 90 for sm_90
  int multiprocessors = 0;
  int shared_per_multiprocessor = 0;  // bytes
  int shared_per_block = 0;
  int driver_version = 0;
};

// Loads the driver if need be. Throws if there is no driver, no such GPU, or one older than sm_80.
Gpu describe_gpu(int ordinal);

struct ContextHandle;
struct ModuleHandle;
struct FunctionHandle;

// The context that the CUDA runtime, and so PyTorch, uses on this GPU.
ContextHandle* primary_context(int ordinal);

// Makes a context current on this thread, and then puts the caller's back.
class ContextScope {
 public:
  explicit ContextScope(ContextHandle* context);
  ~ContextScope();
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;

 private:
  int (*pop_)(ContextHandle**);
};

// These act on the current context. `image` is a cubin or PTX. A stream capture that is under way goes on.
ModuleHandle* load_module(const std::string& image);
FunctionHandle* find_function(ModuleHandle* module, const char* name, int shared_bytes);

// The registers that each thread of a block starts with.
int starting_registers(FunctionHandle* function);

struct LaunchShape {
  Index blocks = 0;
  int threads = 0;
  int shared_bytes = 0;
};

void launch(FunctionHandle* function, const LaunchShape& shape, void** parameters, void* stream);

// An fp32 tensor of five axes, innermost first, and the box that one TMA copy takes from it.
struct TensorBox {
  std::array<std::uint64_t, 5> sizes;
  std::array<std::uint64_t, 4> byte_strides;  // of all axes but the first
  std::array<std::uint32_t, 5> box;
};

device::TensorMap encode_tensor_map(const float* data, const TensorBox& tensor);

}  // namespace convfuse::cuda
