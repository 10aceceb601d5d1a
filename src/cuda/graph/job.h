// One piece of generated code with its arguments, as plain data. A launch runs one or more.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "cuda/graph/homes.h"

namespace convfuse::cuda {

// A place in a job's arguments that each run fills in.
struct Binding {
  enum class Use : std::uint8_t { kNumber, kRead, kWritten };

  std::size_t at = 0;  // in bytes
  Home home;
  Use use = Use::kRead;
  bool wide = false;  // the aligned code needs it at a multiple of 16 bytes
};

// The device code sees a struct: a device::Share, the other arguments, and the function `run(block)`.
struct Job {
  std::string kind;  // for people
  std::string members;
  std::string code;
  std::vector<std::byte> arguments;
  std::vector<Binding> bindings;
  Index blocks = 0;
  double cycles = 0;  // estimated

  // Returns its name.
  template <typename T>
  std::string add(const char* type, std::string name, const T& value) {
    static_assert(sizeof(T) % 8 == 0 && alignof(T) == 8);
    members += std::string("  ") + type + " " + name + ";\n";
    arguments.resize(arguments.size() + sizeof(T));
    std::memcpy(arguments.data() + arguments.size() - sizeof(T), &value, sizeof(T));
    return name;
  }

  // The argument that is added next begins with this.
  void bind(const Home& home, Binding::Use use, bool wide = false) {
    bindings.push_back({arguments.size(), home, use, wide});
  }
};

}  // namespace convfuse::cuda
