// A host program. It prints CuTe's fragment layouts, shared-memory layouts and matrix descriptors, each as a line of
// "= NAME NUMBER...".
#include <cstdio>
#include <cute/tensor.hpp>

using namespace cute;

// For each thread and register, the index of its element in a column-major matrix.
template <class Layout>
void print_fragment(const char* name, Layout layout) {
  std::printf("\n= %s", name);
  for (int thread = 0; thread < size<0>(layout); ++thread) {
    for (int value = 0; value < size<1>(layout); ++value) std::printf(" %d", int(layout(thread, value)));
  }
}

// The offset of each element of a matrix of 32 columns, then the descriptor of each slice of 8 columns. CuTe leaves
// the start address 0 on the host, so that is taken from the slice's pointer.
template <int kRows, class Atom>
void print_shared(const char* name, Atom atom) {
  alignas(1024) static tfloat32_t memory[kRows * 32];
  Tensor matrix = make_tensor(make_smem_ptr(memory), tile_to_shape(atom, Shape<Int<kRows>, _32>()));
  std::printf("\n= %s/%d/offsets", name, kRows);
  for (int i = 0; i < kRows * 32; ++i) std::printf(" %td", &matrix(i / 32, i % 32) - memory);
  for (int k = 0; k < 4; ++k) {
    Tensor slice = local_tile(matrix, Shape<Int<kRows>, _8>(), make_coord(0, k));
    const unsigned long long descriptor = SM90::GMMA::make_gmma_desc<GMMA::Major::K>(slice).desc_;
    std::printf("\n= %s/%d/%d %llu\n", name, kRows, k, descriptor + (raw_pointer_cast(slice.data()) - memory) / 4);
  }
}

template <class Atom>
void print_operands(const char* name, Atom atom) {
  print_shared<64>(name, atom);
  print_shared<16>(name, atom);
}

int main() {
  using Mma = MMA_Traits<SM80_16x8x8_F32TF32TF32F32_TN>;
  using Wgmma = MMA_Traits<SM90_64x16x8_F32TF32TF32_RS_TN<>>;
  print_fragment("mma/a", Mma::ALayout());
  print_fragment("mma/b", Mma::BLayout());
  print_fragment("mma/c", Mma::CLayout());
  print_fragment("wgmma/a", Wgmma::ALayout());
  print_fragment("wgmma/c", Wgmma::CLayout());
  print_operands("none", GMMA::Layout_K_INTER_Atom<tfloat32_t>());
  print_operands("32", GMMA::Layout_K_SW32_Atom<tfloat32_t>());
  print_operands("64", GMMA::Layout_K_SW64_Atom<tfloat32_t>());
  print_operands("128", GMMA::Layout_K_SW128_Atom<tfloat32_t>());
}
