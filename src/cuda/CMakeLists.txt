# The CUDA back end. It needs no toolkit: the kernels' headers are embedded as text, and the driver and NVRTC are
# loaded at run time.
target_sources(convfuse PRIVATE
  backend.cpp
  launch/access.cpp launch/followers.cpp launch/kernel.cpp launch/plain.cpp launch/source.cpp launch/stage.cpp
  launch/tile_cost.cpp launch/tile_search.cpp launch/tile_source.cpp launch/tiling.cpp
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
