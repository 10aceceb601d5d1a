// Compiled once for each instruction set, as table.cpp is.
#include "cpu/kernels/multiply_strips.h"
#include "cpu/kernels/store.h"

namespace convfuse::cpu::CONVFUSE_ISA {
namespace {

template <Half Element>
constexpr HalfKernels kKernelsOf = {
    .read = [](const void* from, const Copy& job) { copy_between(static_cast<const Element*>(from), job.to, job); },
    .write = [](void* to, const Copy& job) { copy_between(job.from, static_cast<Element*>(to), job); },
    .read_strips = [](const void* from,
                      const StripCopy& job) { copy_strips_from(static_cast<const Element*>(from), job); },
    .store = store_results<Element>,
};

}  // namespace

extern constinit const HalfKernels kBfloat16Kernels = kKernelsOf<Bfloat16>;
extern constinit const HalfKernels kFloat16Kernels = kKernelsOf<Float16>;

}  // namespace convfuse::cpu::CONVFUSE_ISA
