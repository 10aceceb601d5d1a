// Writes a struct of compile-time constants for the kernels to read.
#pragma once

#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "core/arithmetic.h"
#include "core/types.h"

namespace convfuse::cuda {

class Members {
 public:
  void alias(const char* name, const std::string& type) {
    text_ += std::string("  using ") + name + " = " + type + ";\n";
  }
  void constant(const char* name, const std::string& type, const std::string& value) {
    text_ += "  static constexpr " + type + " " + name + " = " + value + ";\n";
  }
  void flag(const char* name, bool value) { constant(name, "bool", value ? "true" : "false"); }
  void number(const char* name, Index value, const char* type = "int") { constant(name, type, std::to_string(value)); }
  void table(const char* name, const char* type, const std::vector<std::string>& entries) {
    std::string list;
    for (const std::string& entry : entries) list += entry + ", ";
    constant(name, std::string("Table<") + type + ", " + std::to_string(entries.size()) + ">", "{{" + list + "}}");
  }

  [[nodiscard]] std::string definition(const std::string& name) const {
    return "struct " + name + " {\n" + text_ + "};\n\n";
  }

 private:
  std::string text_;
};

// That of device/types.cuh.
inline std::string type_name(Type type) {
  return type == Type::kFloat32 ? "float" : type == Type::kBfloat16 ? "Bf16" : "Fp16";
}

// "{.row = 1, .offset = 2}". The compiler checks the names and their order against the device's struct.
inline std::string fields(std::initializer_list<std::pair<const char*, Index>> values) {
  std::string text;
  for (const auto& [name, value] : values)
    text += (text.empty() ? "." : ", .") + (name + (" = " + std::to_string(value)));
  return "{" + text + "}";
}

}  // namespace convfuse::cuda
