# The CUDA back end. It needs no toolkit: the kernels' headers are embedded as text, and the driver and NVRTC are
# loaded at run time.
target_sources(convfuse PRIVATE
  backend.cpp
  graph/choices.cpp graph/cuts.cpp graph/drains.cpp graph/expression.cpp graph/forms.cpp graph/homes.cpp
  graph/itinerary.cpp graph/jobs.cpp graph/layers.cpp graph/legs.cpp graph/schedule.cpp graph/walk.cpp
  launch/axes.cpp launch/fma.cpp
  launch/depthwise/cost.cpp launch/depthwise/design.cpp launch/depthwise/patch.cpp launch/depthwise/search.cpp
  launch/kernel.cpp launch/passes.cpp launch/plain.cpp launch/source.cpp launch/steps.cpp
  launch/gemm/access.cpp launch/gemm/box.cpp launch/gemm/cost.cpp launch/gemm/design.cpp launch/gemm/frame.cpp
  launch/gemm/search.cpp launch/gemm/tiling.cpp
  launch/tiled/access.cpp launch/tiled/cost.cpp launch/tiled/design.cpp launch/tiled/search.cpp launch/tiled/stage.cpp
  launch/tiled/tiling.cpp
  runtime/compiler.cpp runtime/disk_cache.cpp runtime/driver.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/headers.cpp)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/device device/*.h device/*.cuh)
set(CONVFUSE_HEADERS "")
foreach(header IN LISTS headers)
  file(READ device/${header} text)
  string(APPEND CONVFUSE_HEADERS "    {\"${header}\", R\"header(${text})header\"},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS device/${header})
endforeach()
include(runtime/sources_digest.cmake)
configure_file(runtime/headers.cpp.in headers.cpp @ONLY)
