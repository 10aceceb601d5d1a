#include "cuda/runtime/compiler.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "cuda/runtime/disk_cache.h"
#include "cuda/runtime/shared_library.h"

namespace convfuse::cuda {
namespace {

std::mutex state_mutex;
std::vector<std::string> nvrtc_paths = {"libnvrtc.so.13", "libnvrtc.so.12", "/usr/local/cuda/lib64/libnvrtc.so"};

struct ProgramHandle;

struct Nvrtc {
  SharedLibrary library{"NVRTC",
                        "install a CUDA build of PyTorch or the CUDA toolkit, or set CONVFUSE_NVRTC to its path",
                        "CONVFUSE_NVRTC", (std::scoped_lock(state_mutex), std::vector(nvrtc_paths))};
  int (*version)(int*, int*) = library.require("nvrtcVersion");
  int (*count_targets)(int*) = library.require("nvrtcGetNumSupportedArchs");
  int (*list_targets)(int*) = library.require("nvrtcGetSupportedArchs");
  const char* (*error_string)(int) = library.require("nvrtcGetErrorString");
  int (*create)(ProgramHandle**, const char*, const char*, int, const char* const*,
                const char* const*) = library.require("nvrtcCreateProgram");
  int (*destroy)(ProgramHandle**) = library.require("nvrtcDestroyProgram");
  int (*compile)(ProgramHandle*, int, const char* const*) = library.require("nvrtcCompileProgram");

  struct Output {
    int (*size)(ProgramHandle*, std::size_t*);
    int (*get)(ProgramHandle*, char*);
  };
  Output log{library.require("nvrtcGetProgramLogSize"), library.require("nvrtcGetProgramLog")};
  Output ptx{library.require("nvrtcGetPTXSize"), library.require("nvrtcGetPTX")};
  Output cubin{library.require("nvrtcGetCUBINSize"), library.require("nvrtcGetCUBIN")};
};

const Nvrtc& nvrtc() {
  static const Nvrtc loaded;
  return loaded;
}

void check(int result, const std::string& log = "") {
  if (result != 0) throw std::runtime_error(std::string("NVRTC failed: ") + nvrtc().error_string(result) + "\n" + log);
}

std::string fetch(const Nvrtc::Output& output, ProgramHandle* program) {
  std::size_t size = 0;
  check(output.size(program, &size));
  std::string bytes(size, '\0');
  check(output.get(program, bytes.data()));
  return bytes;
}

std::vector<std::string> options_for(const std::string& target) {
  // Without the last, NVRTC 13.0 takes generic lambdas for host functions.
  return {"--std=c++20", "--gpu-architecture=" + target, "--ptxas-options=-v", "--device-as-default-execution-space"};
}

// A GPU that is newer than NVRTC gets PTX, which its driver compiles.
std::string target_for(const Gpu& gpu, const Code& code) {
  int count = 0;
  check(nvrtc().count_targets(&count));
  std::vector<int> known(count);
  check(nvrtc().list_targets(known.data()));
  int best = 0;
  for (const int capability : known) best = std::max(best, capability <= gpu.capability ? capability : 0);
  if (best == 0) throw std::runtime_error("NVRTC has no target for sm_" + std::to_string(gpu.capability));
  const bool ptx = best != gpu.capability || environment("CONVFUSE_CUDA_PTX") == "1";
  return (ptx ? "compute_" : "sm_") + std::to_string(best) + (code.hopper ? "a" : "");
}

Compiled compile_once(const std::string& source, const std::string& target) {
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const Header& header : embedded_headers()) {
    names.push_back(header.name);
    texts.push_back(header.text);
  }
  ProgramHandle* program = nullptr;
  check(nvrtc().create(&program, source.c_str(), "kernel.cu", static_cast<int>(names.size()), texts.data(),
                       names.data()));
  const std::unique_ptr<ProgramHandle*, int (*)(ProgramHandle**)> owner(&program, nvrtc().destroy);

  const std::vector<std::string> options = options_for(target);
  std::vector<const char*> arguments(options.size());
  std::ranges::transform(options, arguments.begin(), &std::string::c_str);
  const int result = nvrtc().compile(program, static_cast<int>(arguments.size()), arguments.data());
  std::string log = fetch(nvrtc().log, program);
  std::erase(log, '\0');
  check(result, log);
  const std::string ptx = fetch(nvrtc().ptx, program);
  return {target.starts_with("sm_") ? fetch(nvrtc().cubin, program) : ptx, std::move(log), ptx};
}

bool spills(std::string_view log) {
  constexpr std::string_view kWords = " bytes spill stores";
  for (auto at = log.find(kWords); at != std::string_view::npos; at = log.find(kWords, at + 1)) {
    if (!log.substr(0, at).ends_with(" 0")) return true;
  }
  return false;
}

// Lowers each count of resident blocks in the launch bounds by one, and makes it 1 where ptxas was left to choose.
// Returns whether any changed.
bool ask_for_fewer_blocks(std::string& source) {
  constexpr std::string_view kBounds = "__launch_bounds__(";
  bool changed = false;
  for (auto at = source.find(kBounds); at != std::string::npos; at = source.find(kBounds, at + 1)) {
    const auto digit = source.find(')', at) - 1;
    const bool counted = source[digit - 1] == ' ';
    if (counted && source[digit] == '1') continue;
    if (counted) {
      --source[digit];
    } else {
      source.insert(digit + 1, ", 1");
    }
    changed = true;
  }
  return changed;
}

// Some code for one target.
struct Entry {
  std::mutex mutex;  // held while it compiles, so that threads wait only for the kernel that they need
  std::atomic<bool> ready = false;
  std::string image;
  std::map<int, ModuleHandle*> modules;  // by the GPU's ordinal
};

// With its key in the disk cache.
std::pair<const std::string, Entry>& entry_for(const std::string& target, const Code& code) {
  static std::map<std::string, Entry> entries;
  std::string key = toolchain() + "\n";
  for (const std::string& option : options_for(target)) key += option + "\n";
  key += code.source;
  const std::scoped_lock lock(state_mutex);
  return *entries.try_emplace(std::move(key)).first;
}

// Whether the entry has its image, which may come from the disk. The caller holds its mutex.
bool recall(const std::string& key, Entry& entry) {
  if (entry.ready) return true;
  if (std::optional<std::string> image = read_cache(key)) {
    entry.image = std::move(*image);
    entry.ready = true;
  }
  return entry.ready;
}

Entry& compiled_entry(const Gpu& gpu, const Code& code) {
  const std::string target = target_for(gpu, code);
  auto& [key, entry] = entry_for(target, code);
  const std::scoped_lock lock(entry.mutex);
  if (!recall(key, entry)) {
    entry.image = compile(code.source, target).image;
    write_cache(key, entry.image);
    entry.ready = true;
  }
  return entry;
}

}  // namespace

void suggest_nvrtc(const std::string& path) {
  const std::scoped_lock lock(state_mutex);
  nvrtc_paths.insert(nvrtc_paths.begin(), path);
}

const std::string& toolchain() {
  static const std::string text = [] {
    int major = 0;
    int minor = 0;
    check(nvrtc().version(&major, &minor));
    const std::string compiler = "NVRTC " + std::to_string(major) + "." + std::to_string(minor);
    if (std::pair(major, minor) < std::pair(12, 1)) {  // 12.0 crashes on the kernels
      throw std::runtime_error(compiler + " is too old: convfuse needs 12.1 or later");
    }
    std::string headers;
    for (const Header& header : embedded_headers()) headers += header.text;
    return std::string("convfuse ") + library_version() + ", kernels " + digest(headers) + ", " + compiler;
  }();
  return text;
}

// The planner only guesses how many registers a kernel needs.
Compiled compile(const std::string& source, const std::string& target) {
  for (std::string text = source;;) {
    Compiled compiled = compile_once(text, target);
    if (!spills(compiled.log) || !ask_for_fewer_blocks(text)) return compiled;
  }
}

std::string ptxas_log(const Gpu& gpu, const Code& code) {
  const std::string target = target_for(gpu, code);
  const std::string& key = entry_for(target, code).first;
  if (std::optional<std::string> log = read_cache("log of " + key)) return std::move(*log);
  const std::string machine = "sm" + target.substr(target.find('_'));
  Compiled compiled = compile(code.source, machine);
  write_cache(key, target == machine ? compiled.image : compiled.ptx);
  write_cache("log of " + key, compiled.log);
  return std::move(compiled.log);
}

bool is_compiled(const Gpu& gpu, const Code& code) {
  auto& [key, entry] = entry_for(target_for(gpu, code), code);
  if (entry.ready) return true;
  const std::unique_lock lock(entry.mutex, std::try_to_lock);
  return lock.owns_lock() && recall(key, entry);
}

void precompile(const Gpu& gpu, const Code& code) { compiled_entry(gpu, code); }

void precompile_all(const Gpu& gpu, std::span<const Code> codes) {
  constexpr std::size_t kMaxCompilers = 8;  // each takes a few hundred megabytes
  std::vector<const Code*> missing;
  for (const Code& code : codes) {
    if (!is_compiled(gpu, code)) missing.push_back(&code);
  }
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t index = next++; index < missing.size(); index = next++) precompile(gpu, *missing[index]);
  };
  const std::size_t threads =
      std::min<std::size_t>({missing.size(), std::thread::hardware_concurrency(), kMaxCompilers});
  std::vector<std::future<void>> others;
  for (std::size_t i = 1; i < threads; ++i)
    others.push_back(std::async(std::launch::async | std::launch::deferred, work));
  work();
  for (std::future<void>& other : others) other.get();
}

ModuleHandle* module_for(const Gpu& gpu, const Code& code) {
  Entry& entry = compiled_entry(gpu, code);
  const std::scoped_lock lock(entry.mutex);
  ModuleHandle*& module = entry.modules[gpu.ordinal];
  if (module == nullptr) module = load_module(entry.image);
  return module;
}

}  // namespace convfuse::cuda
