// The ceiling that benchmarks compare with.
#pragma once

namespace convfuse::cpu {

// Measures the multiply-add rate of this many threads with the default instruction set, in operations a second.
// It takes about a third of a second.
double peak_flops(int threads);

}  // namespace convfuse::cpu
