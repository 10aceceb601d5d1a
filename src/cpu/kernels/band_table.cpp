// Compiled once for each instruction set, as table.cpp is.
#include "cpu/kernels/blend.h"
#include "cpu/kernels/elementwise.h"
#include "cpu/kernels/folds.h"
#include "cpu/kernels/slopes.h"

namespace convfuse::cpu::CONVFUSE_ISA {

extern constinit const BandKernels kBandKernels = {
    .operations = list_elementwise(std::make_index_sequence<kOpCount>()),
    .multiply_add = multiply_add_elements,
    .slopes = list_slopes(std::make_index_sequence<graph::Slope::kKinds>()),
    .unpool = unpool,
    .blend = blend,
    .sum = kFoldKernels<Summing>,
    .minimum = kFoldKernels<Minimizing>,
    .maximum = kFoldKernels<Maximizing>,
    .fill_rows = fill_rows,
    .stream_rows = stream_rows,
};

}  // namespace convfuse::cpu::CONVFUSE_ISA
