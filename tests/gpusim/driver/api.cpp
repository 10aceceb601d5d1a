// The library's exports: a part of the CUDA driver API, and the gpusim_ functions by which a test sets the scene.
//
// There is one device and one context, and a launch has finished when its call returns. The driver's types are spelt
// as integers and pointers, so that the simulator builds without a CUDA toolkit.
#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstring>
#include <list>
#include <mutex>
#include <utility>

#include "driver/launch.h"
#include "machine/tensor_map.h"

namespace gpusim {
namespace {

enum Result : int {
  kSuccess = 0,
  kInvalidValue = 1,
  kInvalidDevice = 101,
  kInvalidContext = 201,
  kInvalidPtx = 218,
  kNotFound = 500,
  kLaunchFailed = 719,
  kNotWhileCapturing = 900,
};

constexpr int kCaptureRelaxed = 2;

using Module = std::list<Function>;

struct LaunchConfiguration {  // CUlaunchConfig
  LaunchShape shape;
  void* stream;
  void* attributes;
  unsigned attribute_count;
};

std::mutex mutex;
Device device;
Session session;
unsigned withheld_registers = 0;
bool capturing = false;
thread_local int capture_mode = 0;
thread_local std::vector<void*> contexts;
thread_local std::string last_failure;

// Runs a call's body under the lock. Its exception becomes `failure`, whose description is the exception's text.
template <class Body>
Result attempt(Result failure, Body body) {
  const std::scoped_lock lock(mutex);
  try {
    body();
    return kSuccess;
  } catch (const std::exception& error) {
    last_failure = error.what();
    return failure;
  }
}

Result refuse(Result failure, const std::string& why) {
  last_failure = why;
  return failure;
}

template <class Body>
Result in_context(Result failure, Body body) {
  if (contexts.empty() || contexts.back() == nullptr) return refuse(kInvalidContext, "launch: no context is current");
  return attempt(failure, body);
}

template <class T>
Result give(T* to, std::type_identity_t<T> value) {
  *to = value;
  return kSuccess;
}

Result look_up(std::initializer_list<std::pair<int, std::int64_t>> attributes, int attribute, int* value) {
  for (const auto& [number, known] : attributes) {
    if (number == attribute) return give(value, static_cast<int>(known));
  }
  return refuse(kInvalidValue, text(kUnsupported, ": the simulator does not know attribute ", attribute));
}

Module load_module(const char* image) {
  if (std::strncmp(image, "\177ELF", 4) == 0) fail(kUnsupported, "the simulator runs PTX, not a cubin");
  const ptx::Module module = ptx::parse(image);
  const int target = std::stoi(module.target.substr(3));
  if (module.target.ends_with('a') ? target != device.capability : target > device.capability) {
    fail(kLaunch, "PTX for ", module.target, " does not run on sm_", device.capability);
  }
  Module functions;
  for (const ptx::Entry& entry : module.entries) {
    Kernel kernel = decode(module, entry);
    const unsigned used = kernel.static_shared_bytes;
    if (used > Function::kDefaultSharedBytes) fail(kLaunch, entry.name, " has over 48 KiB of static shared memory");
    functions.push_back({std::move(kernel), Function::kDefaultSharedBytes - used});
  }
  return functions;
}

template <class T>
Result fill(std::uint64_t address, T value, std::size_t count) {
  return in_context(kInvalidValue, [&] {
    if (count == 0) return;
    Counts uncounted{};
    const GlobalMemory memory(session.allocations, nullptr);
    GlobalRequest(memory, 0, uncounted).store_run(address, std::vector<T>(count, value).data(), count * sizeof(T));
  });
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void gpusim_set_device(int capability, int multiprocessors, unsigned shared_bytes, int threads) {
  const std::scoped_lock lock(mutex);
  device = {capability, multiprocessors, shared_bytes, threads};
}

/// Forgets all memory, launches and failures.
void gpusim_begin(std::uint64_t seed, std::uint64_t instruction_limit, BlockChooser choose_blocks, bool lenient) {
  const std::scoped_lock lock(mutex);
  session = {{}, seed, instruction_limit, choose_blocks, lenient, {}};
  last_failure.clear();
}

/// `written` has a flag for each cell, whose size is a power of two.
void gpusim_lend(const char* name, std::uint64_t start, std::uint64_t bytes, std::uint8_t* written,
                 unsigned cell_bytes) {
  const std::scoped_lock lock(mutex);
  session.allocations.push_back({name, start, bytes, written, static_cast<unsigned>(std::countr_zero(cell_bytes))});
}

/// Kernels then report that many registers fewer than their launch bounds allow, as a thrifty ptxas might leave them.
void gpusim_withhold_registers(unsigned count) { withheld_registers = count; }

/// Launches still run at once, but a module loads only in the relaxed mode, as a call that may allocate does.
void gpusim_set_capturing(bool on) { capturing = on; }

const char* gpusim_report() { return session.report.c_str(); }

Result cuInit(unsigned /*flags*/) { return kSuccess; }
Result cuDriverGetVersion(int* version) { return give(version, 13000); }
Result cuGetErrorString(Result result, const char** description) {
  return give(description, result == kSuccess ? "no error" : last_failure.c_str());
}
Result cuGetErrorName(Result result, const char** name) {
  return give(name, result == kSuccess          ? "CUDA_SUCCESS"
                    : result == kInvalidDevice  ? "CUDA_ERROR_INVALID_DEVICE"
                    : result == kInvalidContext ? "CUDA_ERROR_INVALID_CONTEXT"
                    : result == kInvalidPtx     ? "CUDA_ERROR_INVALID_PTX"
                    : result == kNotFound       ? "CUDA_ERROR_NOT_FOUND"
                    : result == kLaunchFailed   ? "CUDA_ERROR_LAUNCH_FAILED"
                                                : "CUDA_ERROR_INVALID_VALUE");
}

Result cuDeviceGetCount(int* count) { return give(count, 1); }
Result cuDeviceGet(int* handle, int ordinal) {
  return ordinal == 0 ? give(handle, 0) : refuse(kInvalidDevice, "invalid device ordinal");
}
Result cuDeviceGetName(char* name, int length, int /*device*/) {
  std::snprintf(name, length, "gpusim sm_%d with %d multiprocessors", device.capability, device.multiprocessors);
  return kSuccess;
}
Result cuDeviceGetAttribute(int* value, int attribute, int /*device*/) {
  const bool hopper = device.capability >= 90;
  return look_up(
      {
          {1, 1024},                                 // threads in a block
          {5, (1U << 31) - 1},                       // gridDim.x
          {6, 65535},                                // gridDim.y
          {7, 65535},                                // gridDim.z
          {8, Function::kDefaultSharedBytes},        // shared memory in a block
          {10, kLanes},                              // warp size
          {12, 65536},                               // registers in a block
          {13, hopper ? 1'980'000 : 1'410'000},      // clock rate in kHz; this and the like are an H100's or an A100's
          {16, device.multiprocessors},              // multiprocessors
          {36, hopper ? 2'619'000 : 1'215'000},      // memory clock rate in kHz
          {37, 5120},                                // memory bus width
          {38, (hopper ? 50 : 40) << 20},            // L2 size
          {39, device.threads},                      // threads in a multiprocessor
          {75, device.capability / 10},              // major
          {76, device.capability % 10},              // minor
          {81, device.shared_bytes},                 // shared memory in a multiprocessor
          {82, 65536},                               // registers in a multiprocessor
          {97, device.shared_bytes - kSharedStart},  // shared memory in a block that opts in
          {106, device.threads / 64},                // blocks in a multiprocessor
          {111, kSharedStart},                       // shared memory reserved in a block
      },
      attribute, value);
}

Result cuDevicePrimaryCtxRetain(void** context, int /*device*/) { return give(context, &device); }
Result cuDevicePrimaryCtxRelease_v2(int /*device*/) { return kSuccess; }
Result cuCtxGetCurrent(void** context) { return give(context, contexts.empty() ? nullptr : contexts.back()); }
Result cuCtxGetDevice(int* handle) {
  return in_context(kInvalidContext, [&] { *handle = 0; });
}
Result cuCtxPushCurrent_v2(void* context) {
  contexts.push_back(context);
  return kSuccess;
}
Result cuCtxPopCurrent_v2(void** context) {
  return in_context(kInvalidContext, [&] {
    if (context != nullptr) *context = contexts.back();
    contexts.pop_back();
  });
}
Result cuCtxSetCurrent(void* context) {
  if (!contexts.empty()) contexts.pop_back();
  return cuCtxPushCurrent_v2(context);
}
Result cuCtxSynchronize() { return kSuccess; }
Result cuStreamSynchronize(void* /*stream*/) { return kSuccess; }
Result cuStreamIsCapturing(void* /*stream*/, int* status) { return give(status, capturing ? 1 : 0); }
Result cuThreadExchangeStreamCaptureMode(int* mode) {
  std::swap(*mode, capture_mode);
  return kSuccess;
}

Result cuModuleLoadData(void** module, const char* image) {
  if (capturing && capture_mode != kCaptureRelaxed) return refuse(kNotWhileCapturing, "launch: a stream is capturing");
  return in_context(kInvalidPtx, [&] { *module = new Module(load_module(image)); });
}
Result cuModuleLoadDataEx(void** module, const char* image, unsigned /*count*/, void* /*options*/, void** /*values*/) {
  return cuModuleLoadData(module, image);
}
Result cuModuleUnload(void* module) {
  return attempt(kInvalidValue, [&] { delete static_cast<Module*>(module); });
}
Result cuModuleGetFunction(Function** function, void* module, const char* name) {
  for (Function& candidate : *static_cast<Module*>(module)) {
    if (candidate.kernel.name == name) return give(function, &candidate);
  }
  return refuse(kNotFound, text(kLaunch, ": the module has no kernel named ", name));
}

Result cuFuncGetAttribute(int* value, int attribute, const Function* function) {
  const Kernel& kernel = function->kernel;
  return look_up({{0, kernel.bounds.max_threads != 0 ? kernel.bounds.max_threads : 1024},
                  {1, kernel.static_shared_bytes},
                  {3, kernel.local_bytes},
                  {4, kernel.register_limit() - withheld_registers},
                  {8, function->dynamic_shared_limit}},
                 attribute, value);
}
Result cuFuncSetAttribute(Function* function, int attribute, int value) {
  constexpr int kMaxDynamicSharedBytes = 8, kPreferredCarveout = 9;
  return attempt(kInvalidValue, [&] {
    if (attribute == kPreferredCarveout) return;
    if (attribute != kMaxDynamicSharedBytes) fail(kUnsupported, "the simulator does not know attribute ", attribute);
    const unsigned most = device.shared_bytes - kSharedStart - function->kernel.static_shared_bytes;
    if (static_cast<unsigned>(value) > most) {
      fail(kLaunch, "the dynamic shared memory is ", value, ", but must be 0 to ", most, "; ", function->kernel.name);
    }
    function->dynamic_shared_limit = value;
  });
}
Result cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const Function* function, int threads,
                                                   std::size_t dynamic_bytes) {
  const Kernel& kernel = function->kernel;
  const std::uint64_t padded = round_up(std::max(threads, 1), kLanes);
  return give(blocks, std::min({device.threads / padded, 65536 / (padded * std::max(kernel.register_limit(), 32U)),
                                device.shared_bytes / (kSharedStart + kernel.static_shared_bytes + dynamic_bytes)}));
}

Result cuLaunchKernelEx(const LaunchConfiguration* configuration, Function* function, void** arguments, void** extra) {
  return in_context(kLaunchFailed, [&] {
    if (extra != nullptr || configuration->attribute_count != 0) {
      fail(kUnsupported, "launch attributes and packed arguments are not simulated");
    }
    launch(device, session, *function, configuration->shape, arguments);
  });
}
Result cuLaunchKernel(Function* function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned threads_x,
                      unsigned threads_y, unsigned threads_z, unsigned shared_bytes, void* stream, void** arguments,
                      void** extra) {
  const LaunchShape shape{{grid_x, grid_y, grid_z}, {threads_x, threads_y, threads_z}, shared_bytes};
  const LaunchConfiguration configuration{shape, stream, nullptr, 0};
  return cuLaunchKernelEx(&configuration, function, arguments, extra);
}

Result cuMemsetD8Async(std::uint64_t address, std::uint8_t value, std::size_t count, void* /*stream*/) {
  return fill(address, value, count);
}
Result cuMemsetD32Async(std::uint64_t address, std::uint32_t value, std::size_t count, void* /*stream*/) {
  return fill(address, value, count);
}

Result cuTensorMapEncodeTiled(void* map, int data_type, std::uint32_t rank, void* address, const std::uint64_t* extents,
                              const std::uint64_t* strides, const std::uint32_t* box, const std::uint32_t* steps,
                              int interleave, int swizzle, int l2_promotion, int fill) {
  return in_context(kInvalidValue, [&] {
    if (device.capability < 90) fail(kTensorMap, "tensor maps need sm_90");
    if (reinterpret_cast<std::uint64_t>(map) % 64 != 0) fail(kTensorMap, "the map's address must be a multiple of 64");
    const TensorMap encoded = encode_tensor_map(
        {data_type, rank, address, extents, strides, box, steps, interleave, swizzle, l2_promotion, fill});
    std::memset(map, 0, 128);
    std::memcpy(map, &encoded, sizeof encoded);
  });
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace gpusim
