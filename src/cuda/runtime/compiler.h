// Compiles kernels with NVRTC, once for each machine.
#pragma once

#include <span>
#include <string>

#include "cuda/runtime/driver.h"

namespace convfuse::cuda {

struct Header {
  const char* name;
  const char* text;
};

// The files of src/cuda/device.
std::span<const Header> embedded_headers();
const char* library_version();
// Changes with every source of the back end, and so with the host code that writes and launches the kernels too.
const char* sources_digest();

// Names the NVRTC to try before the system's. It has no effect once one is loaded.
void suggest_nvrtc(const std::string& path);

// What compiled code depends on besides its source and target: this library, its headers, and NVRTC's version.
const std::string& toolchain();

struct Code {
  std::string source;
  bool hopper = false;  // it needs sm_90a
};

struct Compiled {
  std::string image;
  std::string log;  // with ptxas's account of registers and spills
  std::string ptx;
};

// Always compiles. `target` is NVRTC's: "sm_80" gives a cubin, and "compute_80" PTX. A kernel that spills is compiled
// again for fewer resident blocks, which leaves it more registers.
Compiled compile(const std::string& source, const std::string& target);

// ptxas's account of the code, even for a driver that is given PTX. One run of NVRTC serves this and `module_for`.
std::string ptxas_log(const Gpu& gpu, const Code& code);

// Whether `module_for` would do without NVRTC. It does not wait for a compilation that is under way.
bool is_compiled(const Gpu& gpu, const Code& code);

// Does the slow part of `module_for`. It never calls the driver, so any thread may do it at any time.
void precompile(const Gpu& gpu, const Code& code);

// The same for several, side by side.
void precompile_all(const Gpu& gpu, std::span<const Code> codes);

// The code in the current context, which is that of `gpu`: from memory, from the disk cache or from NVRTC.
// Modules stay loaded, because a CUDA graph may outlive the plan that it captured.
ModuleHandle* module_for(const Gpu& gpu, const Code& code);

}  // namespace convfuse::cuda
