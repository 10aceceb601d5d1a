add_library(gpusim SHARED
  ptx/parser.cpp ptx/decoder.cpp ptx/flow.cpp
  machine/block.cpp machine/memory.cpp machine/shared_memory.cpp machine/tensor_core.cpp machine/tensor_map.cpp
  machine/warp.cpp
  instructions/arithmetic.cpp instructions/control.cpp instructions/copies.cpp instructions/floating.cpp
  instructions/loads.cpp instructions/matrix.cpp instructions/wgmma.cpp
  driver/api.cpp driver/launch.cpp)
target_include_directories(gpusim PRIVATE .)
target_link_libraries(gpusim PRIVATE OpenMP::OpenMP_CXX)
# The simulator runs where it is built. Signed arithmetic wraps, as it does in PTX.
target_compile_options(gpusim PRIVATE -O2 -ftree-vectorize -march=native -fwrapv -fno-math-errno -fno-trapping-math
  -Wno-psabi)
set_target_properties(gpusim PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
