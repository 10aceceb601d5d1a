// The simulator's form of a CUtensorMap, and the rules by which the driver accepts one.
#pragma once

#include <array>
#include <cstdint>

namespace gpusim {

/// The arguments of cuTensorMapEncodeTiled.
struct TiledTensor {
  int data_type;
  std::uint32_t rank;
  void* address;
  const std::uint64_t* extents;
  const std::uint64_t* strides;
  const std::uint32_t* box;
  const std::uint32_t* steps;
  int interleave;
  int swizzle;
  int l2_promotion;
  int fill;
};

struct TensorMap {
  static constexpr unsigned kMaxRank = 5;
  static constexpr std::uint32_t kMagic = 0x7E4503A9;

  std::uint32_t magic = kMagic;
  std::uint8_t rank = 0;
  std::uint8_t element_bytes = 0;
  std::uint8_t swizzle_bytes = 0;  ///< 0, 32, 64 or 128
  std::uint64_t address = 0;
  std::array<std::int64_t, kMaxRank> extents{};
  std::array<std::int64_t, kMaxRank> strides{};  ///< In bytes
  std::array<std::uint16_t, kMaxRank> box{};     ///< The elements copied along each axis
  std::array<std::uint8_t, kMaxRank> steps{};
};
static_assert(sizeof(TensorMap) <= 128);

TensorMap encode_tensor_map(const TiledTensor& tensor);

/// Where a swizzle of 32, 64 or 128 bytes puts a shared address: bits 7 and up are folded into bits 4 and up.
constexpr std::uint32_t swizzled(std::uint32_t address, unsigned swizzle_bytes) {
  return swizzle_bytes == 0 ? address : address ^ (address >> 3 & (swizzle_bytes - 16));
}

}  // namespace gpusim
