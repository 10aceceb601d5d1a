target_sources(convfuse PRIVATE
  backend.cpp
  direct/cost.cpp
  direct/direct.cpp
  direct/plan.cpp
  driver/blocked.cpp
  driver/lots.cpp
  driver/passes.cpp
  driver/plan.cpp
  driver/weights.cpp
  driver/worker.cpp
  epilogue/affine.cpp
  epilogue/folding.cpp
  epilogue/sink.cpp
  epilogue/statistics.cpp
  graph/blend.cpp
  graph/convolution.cpp
  graph/correlation.cpp
  graph/cost.cpp
  graph/cutting.cpp
  graph/folds.cpp
  graph/frame.cpp
  graph/geometry.cpp
  graph/layers.cpp
  graph/layouts.cpp
  graph/maps.cpp
  graph/moves.cpp
  graph/schedule.cpp
  graph/stage.cpp
  graph/storage.cpp
  graph/tally.cpp
  graph/unpool.cpp
  input/planes.cpp
  input/staging.cpp
  machine/caches.cpp
  machine/instruction_sets.cpp
  machine/peak.cpp
  machine/products.cpp
  machine/rehearsal.cpp
  machine/target.cpp
  matrix/matrix.cpp
  matrix/plan.cpp
  planar/plan.cpp
  planar/planar.cpp
  planar/weights.cpp
  sliding/plan.cpp
  sliding/sliding.cpp
  strips/plan.cpp
  strips/strips.cpp
  transform/bilinear.cpp
  transform/cost.cpp
  transform/direct_tiles.cpp
  transform/hand_made.cpp
  transform/plan.cpp
  transform/products.cpp
  transform/screen.cpp
  transform/tile_transform.cpp
  transform/tiling.cpp
  transform/transform.cpp
  transform/weights.cpp)
target_sources(convfuse PRIVATE
  weight_gradient/backend.cpp
  weight_gradient/blocking.cpp
  weight_gradient/direct.cpp
  weight_gradient/feed.cpp
  weight_gradient/staging.cpp
  weight_gradient/sums.cpp
  weight_gradient/tiles.cpp
  weight_gradient/transform.cpp)

# Every run folds its steps for each channel. These flags change no value, and let those loops be vectorised.
set_source_files_properties(epilogue/affine.cpp TARGET_DIRECTORY convfuse
  PROPERTIES COMPILE_OPTIONS "-fno-math-errno;-fno-trapping-math")

# The kernels depend on inlining, so they are optimised in every build type.
function(add_instruction_set name)
  add_library(convfuse_${name} OBJECT
    kernels/band_table.cpp kernels/half_table.cpp kernels/multiply_matrix.cpp kernels/multiply_sliding.cpp
    kernels/table.cpp weight_gradient/loops.cpp)
  target_include_directories(convfuse_${name} PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_compile_definitions(convfuse_${name} PRIVATE CONVFUSE_ISA=${name})
  target_compile_options(convfuse_${name} PRIVATE -O2 -ffp-contract=fast -fno-math-errno -falign-loops=32 ${ARGN}
    $<$<CXX_COMPILER_ID:GNU>:-fno-tree-ter>)  # which would undo the interleaving in batch.h
  if(CONVFUSE_SANITIZE)
    # Checks on every local and reference keep the unrolled tiles out of registers, and take minutes to compile.
    target_compile_options(convfuse_${name} PRIVATE -O1 -fno-sanitize-address-use-after-scope
      -fno-sanitize=null,alignment,object-size,pointer-overflow,vptr)
  endif()
  target_sources(convfuse PRIVATE $<TARGET_OBJECTS:convfuse_${name}>)
endfunction()

add_instruction_set(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_instruction_set(avx2 -mavx2 -mfma -mf16c)
  add_instruction_set(avx512 -mavx512f -mavx512dq -mavx512vl -mfma)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  add_instruction_set(neon)
endif()
