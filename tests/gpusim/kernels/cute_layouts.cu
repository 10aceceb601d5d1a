// A host program. It prints CuTe's fragment layouts, shared-memory layouts and matrix descriptors, each as a line of
// "= BYTES/NAME NUMBER...", where BYTES is the size of a value.
#include <cstdio>
#include <cute/tensor.hpp>

using namespace cute;

// For each thread and register, the index of its element in a column-major matrix.
template <class Layout>
void print_fragment(const char* name, const char* part, Layout layout) {
  std::printf("\n= %s/%s", name, part);
  for (int thread = 0; thread < size<0>(layout); ++thread) {
    for (int value = 0; value < size<1>(layout); ++value) std::printf(" %d", int(layout(thread, value)));
  }
}

template <class Mma, class Wgmma>
void print_fragments(const char* name) {
  print_fragment(name, "mma/a", typename MMA_Traits<Mma>::ALayout());
  print_fragment(name, "mma/b", typename MMA_Traits<Mma>::BLayout());
  print_fragment(name, "mma/c", typename MMA_Traits<Mma>::CLayout());
  print_fragment(name, "wgmma/a", typename MMA_Traits<Wgmma>::ALayout());
  print_fragment(name, "wgmma/c", typename MMA_Traits<Wgmma>::CLayout());
}

// The offset of each element of a matrix of 64 rows of 128 bytes, then the descriptor of each slice of 32 bytes. CuTe
// leaves the start address 0 on the host, so that is taken from the slice's pointer.
template <class T, GMMA::Major kMajor, class Atom>
void print_shared(const char* name, Atom atom) {
  constexpr int kDepth = 32 / sizeof(T), kColumns = 4 * kDepth;
  alignas(1024) static T memory[64 * kColumns];
  Tensor matrix = make_tensor(make_smem_ptr(memory), tile_to_shape(atom, Shape<_64, Int<kColumns>>()));
  std::printf("\n= %zu/%s/offsets", sizeof(T), name);
  for (int i = 0; i < 64 * kColumns; ++i) std::printf(" %td", &matrix(i / kColumns, i % kColumns) - memory);
  for (int k = 0; k < 4; ++k) {
    Tensor slice = local_tile(matrix, Shape<_64, Int<kDepth>>(), make_coord(0, k));
    const unsigned long long descriptor = SM90::GMMA::make_gmma_desc<kMajor>(slice).desc_;
    const long start = (raw_pointer_cast(slice.data()) - memory) * sizeof(T) / 16;
    std::printf("\n= %zu/%s/%d %llu\n", sizeof(T), name, k, descriptor + start);
  }
}

template <class T>
void print_k_major() {
  print_shared<T, GMMA::Major::K>("K/0", GMMA::Layout_K_INTER_Atom<T>());
  print_shared<T, GMMA::Major::K>("K/32", GMMA::Layout_K_SW32_Atom<T>());
  print_shared<T, GMMA::Major::K>("K/64", GMMA::Layout_K_SW64_Atom<T>());
  print_shared<T, GMMA::Major::K>("K/128", GMMA::Layout_K_SW128_Atom<T>());
}

// For each lane and 16-bit value, its index among the rows that the lanes address.
template <class Layout>
void print_matrix_move(const char* name, Layout bits) {
  std::printf("\n= 2/%s", name);
  for (int lane = 0; lane < 32; ++lane) {
    for (int bit = 0; bit < size<1>(bits); bit += 16) std::printf(" %d", int(bits(lane, bit)) / 16);
  }
}

int main() {
  print_fragments<SM80_16x8x8_F32TF32TF32F32_TN, SM90_64x16x8_F32TF32TF32_RS_TN<>>("4");
  print_fragments<SM80_16x8x16_F32BF16BF16F32_TN, SM90_64x16x16_F32BF16BF16_RS<GMMA::Major::K, GMMA::Major::K>>("2");
  print_fragment("2", "shallow/a", MMA_Traits<SM80_16x8x8_F32F16F16F32_TN>::ALayout());
  print_fragment("2", "shallow/b", MMA_Traits<SM80_16x8x8_F32F16F16F32_TN>::BLayout());
  print_fragment("2", "wide/c", GMMA::CLayout_64xN<48>());
  print_matrix_move("load/0", Copy_Traits<SM75_U32x4_LDSM_N>::DstLayout());
  print_matrix_move("load/1", Copy_Traits<SM75_U16x8_LDSM_T>::DstLayout());
  print_matrix_move("store/0", Copy_Traits<SM90_U32x4_STSM_N>::SrcLayout());
  print_matrix_move("store/1", Copy_Traits<SM90_U16x8_STSM_T>::SrcLayout());
  print_k_major<tfloat32_t>();
  print_k_major<half_t>();
  print_shared<half_t, GMMA::Major::MN>("MN/0", GMMA::Layout_MN_INTER_Atom<half_t>());
  print_shared<half_t, GMMA::Major::MN>("MN/32", GMMA::Layout_MN_SW32_Atom<half_t>());
  print_shared<half_t, GMMA::Major::MN>("MN/64", GMMA::Layout_MN_SW64_Atom<half_t>());
  print_shared<half_t, GMMA::Major::MN>("MN/128", GMMA::Layout_MN_SW128_Atom<half_t>());
}
