set(sources
  backend.cpp bilinear.cpp blocked.cpp direct.cpp direct_plan.cpp direct_tiles.cpp hand_made.cpp instruction_sets.cpp
  peak.cpp planar.cpp planar_plan.cpp program.cpp screen.cpp sink.cpp staging.cpp statistics.cpp strips.cpp
  tile_transform.cpp tiling.cpp transform.cpp transform_cost.cpp transform_plan.cpp transform_weights.cpp weights.cpp)
target_sources(convfuse PRIVATE ${sources})

# The kernels depend on inlining, so they are optimised in every build type.
function(add_instruction_set name)
  add_library(convfuse_${name} OBJECT kernels/table.cpp)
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
  add_instruction_set(avx2 -mavx2 -mfma)
  add_instruction_set(avx512 -mavx512f -mavx512dq -mavx512vl -mfma)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  add_instruction_set(neon)
endif()
