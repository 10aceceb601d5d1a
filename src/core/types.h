// What the library knows of each Type.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "convfuse/problem.h"
#include "core/arithmetic.h"

namespace convfuse {

inline constexpr std::array kTypes = {Type::kFloat32, Type::kBfloat16, Type::kFloat16};

constexpr Index bytes_of(Type type) { return type == Type::kFloat32 ? 4 : 2; }

// PyTorch's.
constexpr std::string_view name_of(Type type) {
  constexpr std::array<std::string_view, kTypes.size()> kNames = {"float32", "bfloat16", "float16"};
  return kNames[static_cast<std::size_t>(type)];
}

// The address that lies `elements` further on in a tensor of this type.
inline const void* advanced(const void* data, Index elements, Type type) {
  return static_cast<const std::byte*>(data) + elements * bytes_of(type);
}
inline void* advanced(void* data, Index elements, Type type) {
  return static_cast<std::byte*>(data) + elements * bytes_of(type);
}

}  // namespace convfuse
