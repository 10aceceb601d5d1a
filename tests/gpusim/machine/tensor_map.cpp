#include "machine/tensor_map.h"

#include "fault.h"

namespace gpusim {
namespace {

void require(bool condition, const std::string& argument, std::uint64_t value, const char* rule) {
  if (!condition) fail(kTensorMap, argument, " is ", value, ", but must be ", rule);
}

}  // namespace

TensorMap encode_tensor_map(const TiledTensor& tensor) {
  // By CUtensorMapDataType. The later types flush or round what they copy, in ways that the ISA does not give.
  constexpr std::array<std::uint8_t, 10> kElementBytes = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2};
  if (static_cast<unsigned>(tensor.data_type) >= kElementBytes.size() || tensor.interleave != 0 || tensor.fill != 0) {
    fail(kUnsupported, "tensor maps that convert, interleave or fill with NaN are not simulated");
  }
  TensorMap map;
  map.element_bytes = kElementBytes[tensor.data_type];
  map.address = reinterpret_cast<std::uint64_t>(tensor.address);
  require(tensor.rank >= 1 && tensor.rank <= TensorMap::kMaxRank, "tensorRank", tensor.rank, "1 to 5");
  require(map.address != 0 && map.address % 16 == 0, "globalAddress", map.address, "a multiple of 16");
  require(static_cast<unsigned>(tensor.swizzle) <= 3, "swizzle", tensor.swizzle, "0 to 3");
  require(static_cast<unsigned>(tensor.l2_promotion) <= 3, "l2Promotion", tensor.l2_promotion, "0 to 3");
  map.rank = tensor.rank;
  map.swizzle_bytes = tensor.swizzle == 0 ? 0 : 16 << tensor.swizzle;
  map.extents.fill(1);
  map.box.fill(1);
  std::uint64_t box_bytes = map.element_bytes;
  for (unsigned axis = 0; axis < tensor.rank; ++axis) {
    const std::uint64_t extent = tensor.extents[axis], box = tensor.box[axis], step = tensor.steps[axis];
    const std::uint64_t stride = axis == 0 ? map.element_bytes : tensor.strides[axis - 1];
    require(extent >= 1 && extent <= 1ULL << 32, text("globalDim[", axis, "]"), extent, "1 to 2^32");
    require(axis == 0 || (stride % 16 == 0 && stride < 1ULL << 40), text("globalStrides[", axis - 1, "]"), stride,
            "a multiple of 16 below 2^40");
    require(box >= 1 && box <= 256, text("boxDim[", axis, "]"), box, "1 to 256");
    require(step >= 1 && step <= 8, text("elementStrides[", axis, "]"), step, "1 to 8");
    map.extents[axis] = static_cast<std::int64_t>(extent);
    map.strides[axis] = static_cast<std::int64_t>(stride);
    map.steps[axis] = step;
    map.box[axis] = (box + step - 1) / step;
    box_bytes *= map.box[axis];
  }
  const unsigned row_bytes = tensor.box[0] * map.element_bytes;
  require(row_bytes % 16 == 0, "boxDim[0] in bytes", row_bytes, "a multiple of 16");
  require(tensor.swizzle == 0 || row_bytes <= map.swizzle_bytes, "boxDim[0] in bytes", row_bytes,
          "at most the swizzle's span");
  require(box_bytes <= 228 * 1024, "the box's size in bytes", box_bytes, "at most that of shared memory");
  if (map.steps[0] != 1 || row_bytes < map.swizzle_bytes) {
    fail(kUnsupported, "a step along the first axis, or a row shorter than its swizzle, is not simulated");
  }
  return map;
}

}  // namespace gpusim
