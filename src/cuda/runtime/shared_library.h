// A library that is opened on demand and stays open.
#pragma once

#include <dlfcn.h>

#include <cstdlib>
#include <stdexcept>
#include <string>
#include <vector>

namespace convfuse::cuda {

inline std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

class SharedLibrary {
 public:
  // Opens the file that the environment variable names, or else the first of `paths` that loads.
  SharedLibrary(const char* what, const char* advice, const char* variable, std::vector<std::string> paths)
      : what_(what) {
    if (!environment(variable).empty()) paths = {environment(variable)};
    std::string causes;
    for (const std::string& path : paths) {
      handle_ = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
      if (handle_ != nullptr) return;
      causes += std::string(causes.empty() ? "" : "; ") + dlerror();
    }
    throw std::runtime_error(what_ + " was not found: " + advice + " (" + causes + ")");
  }

  // Converts to any function pointer.
  struct Symbol {
    void* address;
    template <typename Function>
    operator Function*() const {
      return reinterpret_cast<Function*>(address);
    }
  };

  [[nodiscard]] Symbol find(const char* name) const { return {dlsym(handle_, name)}; }

  [[nodiscard]] Symbol require(const char* name) const {
    const Symbol symbol = find(name);
    if (symbol.address == nullptr) throw std::runtime_error(what_ + " is too old: it lacks " + name);
    return symbol;
  }

 private:
  std::string what_;
  void* handle_ = nullptr;
};

}  // namespace convfuse::cuda
