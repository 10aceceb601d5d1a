#include "cuda/runtime/driver.h"

#include <limits>
#include <stdexcept>

#include "cuda/runtime/shared_library.h"

namespace convfuse::cuda {
namespace {

// Values from cuda.h, which the build does without.
constexpr int kErrorNoDevice = 100;
constexpr int kMultiprocessorCount = 16;
constexpr int kCapabilityMajor = 75;
constexpr int kCapabilityMinor = 76;
constexpr int kSharedPerMultiprocessor = 81;
constexpr int kSharedPerBlockOptIn = 97;
constexpr int kRegisterCount = 4;
constexpr int kMaxDynamicSharedBytes = 8;
constexpr int kCaptureRelaxed = 2;
constexpr int kTensorMapFloat32 = 7;
constexpr int kPromoteTo128Bytes = 2;

struct Driver {
  SharedLibrary library{"the CUDA driver", "install NVIDIA's driver", "CONVFUSE_CUDA_DRIVER", {"libcuda.so.1"}};
  int (*init)(unsigned) = library.require("cuInit");
  int (*version)(int*) = library.require("cuDriverGetVersion");
  int (*error_string)(int, const char**) = library.require("cuGetErrorString");
  int (*device_count)(int*) = library.require("cuDeviceGetCount");
  int (*device)(int*, int) = library.require("cuDeviceGet");
  int (*device_name)(char*, int, int) = library.require("cuDeviceGetName");
  int (*device_attribute)(int*, int, int) = library.require("cuDeviceGetAttribute");
  int (*retain_primary_context)(ContextHandle**, int) = library.require("cuDevicePrimaryCtxRetain");
  int (*push_context)(ContextHandle*) = library.require("cuCtxPushCurrent_v2");
  int (*pop_context)(ContextHandle**) = library.require("cuCtxPopCurrent_v2");
  int (*exchange_capture_mode)(int*) = library.require("cuThreadExchangeStreamCaptureMode");
  int (*load_module)(ModuleHandle**, const void*) = library.require("cuModuleLoadData");
  int (*get_function)(FunctionHandle**, ModuleHandle*, const char*) = library.require("cuModuleGetFunction");
  int (*get_function_attribute)(int*, int, FunctionHandle*) = library.require("cuFuncGetAttribute");
  int (*set_function_attribute)(FunctionHandle*, int, int) = library.require("cuFuncSetAttribute");
  int (*launch)(FunctionHandle*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void*, void**,
                void**) = library.require("cuLaunchKernel");
  int (*encode_tensor_map)(device::TensorMap*, int, std::uint32_t, const void*, const std::uint64_t*,
                           const std::uint64_t*, const std::uint32_t*, const std::uint32_t*, int, int, int,
                           int) = library.require("cuTensorMapEncodeTiled");
};

const Driver& driver() {
  static const Driver loaded;
  return loaded;
}

void check(int result, const char* action) {
  if (result == 0) return;
  const char* text = nullptr;
  driver().error_string(result, &text);
  throw std::runtime_error(std::string("the CUDA driver failed to ") + action + ": " +
                           (text == nullptr ? "unknown error" : text) + " (" + std::to_string(result) + ")");
}

int device_handle(int ordinal) {
  int count = 0;
  if (const int result = driver().init(0); result != kErrorNoDevice) {
    check(result, "start");
    check(driver().device_count(&count), "count the GPUs");
  }
  if (count == 0) throw std::runtime_error("the CUDA driver sees no GPU");
  if (ordinal < 0 || ordinal >= count) {
    throw std::invalid_argument("device_index is " + std::to_string(ordinal) + ", but must be from 0 to " +
                                std::to_string(count - 1));
  }
  int handle = 0;
  check(driver().device(&handle, ordinal), "find the GPU");
  return handle;
}

// Loading a kernel takes memory on the GPU. In any other mode such a call may end a stream capture, on any thread.
class RelaxedCapture {
 public:
  RelaxedCapture() { check(exchange_(&mode_), "set the capture mode"); }
  ~RelaxedCapture() { exchange_(&mode_); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;

 private:
  int (*exchange_)(int*) = driver().exchange_capture_mode;
  int mode_ = kCaptureRelaxed;
};

}  // namespace

Gpu describe_gpu(int ordinal) {
  const int handle = device_handle(ordinal);
  const auto attribute = [handle](int which) {
    int value = 0;
    check(driver().device_attribute(&value, which, handle), "describe the GPU");
    return value;
  };
  std::array<char, 256> name = {};
  check(driver().device_name(name.data(), name.size() - 1, handle), "name the GPU");
  Gpu gpu{.ordinal = ordinal,
          .name = name.data(),
          .capability = 10 * attribute(kCapabilityMajor) + attribute(kCapabilityMinor),
          .multiprocessors = attribute(kMultiprocessorCount),
          .shared_per_multiprocessor = attribute(kSharedPerMultiprocessor),
          .shared_per_block = attribute(kSharedPerBlockOptIn)};
  check(driver().version(&gpu.driver_version), "give its version");
  if (gpu.capability < 80) {
    throw std::runtime_error("the GPU is too old: " + gpu.name + " is sm_" + std::to_string(gpu.capability) +
                             ", but convfuse needs sm_80 or later");
  }
  return gpu;
}

ContextHandle* primary_context(int ordinal) {
  ContextHandle* context = nullptr;
  check(driver().retain_primary_context(&context, device_handle(ordinal)), "open the GPU's context");
  return context;
}

ContextScope::ContextScope(ContextHandle* context) : pop_(driver().pop_context) {
  check(driver().push_context(context), "enter the GPU's context");
}

ContextScope::~ContextScope() {
  ContextHandle* left = nullptr;
  pop_(&left);
}

ModuleHandle* load_module(const std::string& image) {
  const RelaxedCapture relaxed;
  ModuleHandle* module = nullptr;
  check(driver().load_module(&module, image.c_str()), "load a kernel");
  return module;
}

FunctionHandle* find_function(ModuleHandle* module, const char* name, int shared_bytes) {
  const RelaxedCapture relaxed;  // a lazy driver loads the code only now
  FunctionHandle* function = nullptr;
  check(driver().get_function(&function, module, name), "find a kernel");
  if (shared_bytes > 0) {
    check(driver().set_function_attribute(function, kMaxDynamicSharedBytes, shared_bytes), "reserve shared memory");
  }
  return function;
}

int starting_registers(FunctionHandle* function) {
  int count = 0;
  check(driver().get_function_attribute(&count, kRegisterCount, function), "describe a kernel");
  return static_cast<int>(round_up(count, 8));  // the unit in which they are handed out
}

void launch(FunctionHandle* function, const LaunchShape& shape, void** parameters, void* stream) {
  if (shape.blocks > std::numeric_limits<int>::max()) {
    throw std::runtime_error("the problem needs " + std::to_string(shape.blocks) + " blocks, but must fit in 2^31 - 1");
  }
  check(driver().launch(function, shape.blocks, 1, 1, shape.threads, 1, 1, shape.shared_bytes, stream, parameters,
                        nullptr),
        "launch a kernel");
}

device::TensorMap encode_tensor_map(const float* data, const TensorBox& tensor) {
  constexpr std::array<std::uint32_t, 5> kEveryElement = {1, 1, 1, 1, 1};
  device::TensorMap map = {};
  // The zeros ask for no interleave, no swizzle, and zeros outside the tensor.
  check(driver().encode_tensor_map(&map, kTensorMapFloat32, 5, data, tensor.sizes.data(), tensor.byte_strides.data(),
                                   tensor.box.data(), kEveryElement.data(), 0, 0, kPromoteTo128Bytes, 0),
        "encode a tensor map");
  return map;
}

}  // namespace convfuse::cuda
