// A transform spreads a NaN or an infinity over its whole tile. This computes such results again, directly.
#pragma once

#include "cpu/sink.h"

namespace convfuse::cpu {

// Replaces each value that is not finite. Values are [pixel][pitch], and every residue of the problem has a phase.
void repair(const Lowered& problem, const Kernels& kernels, const Call& call, const Channels& channels, float* values,
            Index pitch, std::span<const Piece> pieces);

}  // namespace convfuse::cpu
