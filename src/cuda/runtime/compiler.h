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

// Names the NVRTC to try before the system's. It has no effect once one is loaded.
void suggest_nvrtc(const std::string& path);

// What compiled code depends on besides its source and target: this library, its headers, and NVRTC's version.
const std::string& toolchain();

struct Program {
  std::string source;
  bool hopper = false;  // it needs sm_90a
};

struct Compiled {
  std::string image;
  std::string log;  // with ptxas's account of registers and spills
};

// Always compiles. `target` is NVRTC's: "sm_80" gives a cubin, and "compute_80" PTX.
Compiled compile(const std::string& source, const std::string& target);

// The program in the current context, which is that of `gpu`: from memory, from the disk cache or from NVRTC.
// Modules stay loaded, because a CUDA graph may outlive the plan that it captured.
ModuleHandle* module_for(const Gpu& gpu, const Program& program);

}  // namespace convfuse::cuda
