#include "cpu/machine/products.h"

#ifdef __x86_64__
#include <cpuid.h>
#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

namespace convfuse::cpu {
namespace {

struct Products {
  bool bfloat16 = false;
  bool float16 = false;
};

// Older compilers have no names for these bits.
Products find_products() {
  [[maybe_unused]] const auto has = [](auto features, int bit) { return (features >> bit & 1) != 0; };
#ifdef __x86_64__
  unsigned unused = 0;
  unsigned first = 0;   // EDX of leaf 7
  unsigned second = 0;  // EAX of its first subleaf
  __get_cpuid_count(7, 0, &unused, &unused, &unused, &first);
  __get_cpuid_count(7, 1, &second, &unused, &unused, &unused);
  if (!__builtin_cpu_supports("avx512f")) return {};
  constexpr int kAmxBf16 = 22;
  constexpr int kAvx512Fp16 = 23;
  constexpr int kAvx512Bf16 = 5;
  constexpr int kAmxFp16 = 21;
  return {.bfloat16 = has(first, kAmxBf16) || has(second, kAvx512Bf16),
          .float16 = has(first, kAvx512Fp16) || has(second, kAmxFp16)};
#elif defined(__aarch64__) && defined(__linux__)
  constexpr int kBf16 = 14;
  constexpr int kAsimdHp = 10;
  return {.bfloat16 = has(getauxval(AT_HWCAP2), kBf16), .float16 = has(getauxval(AT_HWCAP), kAsimdHp)};
#else
  return {};
#endif
}

}  // namespace

bool has_products_in(Type type) {
  const Products products = find_products();
  return (type == Type::kBfloat16 && products.bfloat16) || (type == Type::kFloat16 && products.float16);
}

}  // namespace convfuse::cpu
