# For builds that run the C++ tests once. Most of a release build's time goes into the standard headers and the
# optimiser. The kernels keep their own flags, since what they compute is what those tests are for.

set(standard_headers
  <algorithm> <array> <bit> <cmath> <cstdint> <functional> <map> <memory> <numeric> <optional> <span> <stdexcept>
  <string> <utility> <vector>)

function(remove_compile_options target pattern)
  get_target_property(options ${target} COMPILE_OPTIONS)
  list(FILTER options EXCLUDE REGEX "${pattern}")
  set_target_properties(${target} PROPERTIES COMPILE_OPTIONS "${options}")
endfunction()

# No C++ test runs the CUDA back end, so it only has to compile and link.
get_target_property(sources convfuse SOURCES)
set(cuda_sources ${sources})
list(FILTER cuda_sources INCLUDE REGEX "/src/cuda/")
list(REMOVE_ITEM sources ${cuda_sources})
add_library(convfuse_cuda OBJECT ${cuda_sources})
target_include_directories(convfuse_cuda PRIVATE include src)
target_link_libraries(convfuse_cuda PRIVATE OpenMP::OpenMP_CXX)
remove_compile_options(convfuse_cuda "sanitize")
target_compile_options(convfuse_cuda PRIVATE -O0)
target_precompile_headers(convfuse_cuda PRIVATE ${standard_headers})

set_target_properties(convfuse PROPERTIES SOURCES "${sources};$<TARGET_OBJECTS:convfuse_cuda>")
target_compile_options(convfuse PRIVATE -Og)
target_precompile_headers(convfuse PRIVATE ${standard_headers})
# A source with flags of its own could not use the precompiled header.
foreach(source IN LISTS sources)
  if(source MATCHES "^/")
    get_source_file_property(own_options ${source} COMPILE_OPTIONS)
    if(own_options)
      set_source_files_properties(${source} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
    endif()
  endif()
endforeach()

if(CONVFUSE_TESTS)
  target_compile_options(cpu_tests PRIVATE -Og)
  target_precompile_headers(cpu_tests PRIVATE ${standard_headers} <random> <gtest/gtest.h>)
endif()

# Kernels that this machine cannot run get a release build's flags, so that ccache has them already.
if(CONVFUSE_SANITIZE AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  include(CheckCXXSourceRuns)
  check_cxx_source_runs("int main() { return !__builtin_cpu_supports(\"avx512f\"); }" CONVFUSE_RUNS_AVX512)
  if(NOT CONVFUSE_RUNS_AVX512)
    remove_compile_options(convfuse_avx512 "sanitize|omit-frame-pointer|^-O1$")
  endif()
endif()
