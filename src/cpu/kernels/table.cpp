// Compiled once for each instruction set, with CONVFUSE_ISA as its name.
#include "cpu/kernels/copy.h"
#include "cpu/kernels/energy.h"
#include "cpu/kernels/fourier.h"
#include "cpu/kernels/multiply.h"
#include "cpu/kernels/multiply_plane.h"
#include "cpu/kernels/multiply_points.h"
#include "cpu/kernels/multiply_strips.h"
#include "cpu/kernels/pointwise.h"
#include "cpu/kernels/store.h"
#include "cpu/kernels/winograd.h"

#define CONVFUSE_QUOTE(name) #name
#define CONVFUSE_NAME_OF(macro) CONVFUSE_QUOTE(macro)

namespace convfuse::cpu::CONVFUSE_ISA {

static_assert(kLanes <= kMaxLanes);

extern const BandKernels kBandKernels;
extern const HalfKernels kBfloat16Kernels;
extern const HalfKernels kFloat16Kernels;
// Each has a source file of its own.
void multiply_matrix(const MatrixProduct& job);
void multiply_sliding(const SlidingProduct& job);

extern constinit const Kernels kKernels = {
    .name = CONVFUSE_NAME_OF(CONVFUSE_ISA),
    .lanes = kLanes,
    .tile_pixels = {tile_pixels(1), tile_pixels(2), tile_pixels(3)},
    .copy = copy,
    .store = store_results<float>,
    .fence = fence,
    .multiply = multiply_pixels,
    .multiply_depthwise = multiply_depthwise,
    .multiply_points = multiply_points,
    .multiply_plane = multiply_plane,
    .multiply_matrix = multiply_matrix,
    .multiply_sliding = multiply_sliding,
    .copy_strips = copy_strips,
    .multiply_strips = multiply_strips,
    .winograd = winograd,
    .fourier = fourier,
    .transform_weights = transform_weights,
    .operations = list_operations(std::make_index_sequence<kOpCount>()),
    .scale_and_shift = apply_formula<Unchanged>,
    .add_moments = add_moments,
    .add_energy = add_energy,
    .sum_windows = sum_windows,
    .least_of_windows = least_of_windows,
    .spin = spin,
    .bands = &kBandKernels,
    .bfloat16 = &kBfloat16Kernels,
    .float16 = &kFloat16Kernels,
};

}  // namespace convfuse::cpu::CONVFUSE_ISA
