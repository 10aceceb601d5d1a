if(CMAKE_CROSSCOMPILING)
  # Debian ships GoogleTest's source, but its libraries only for the host.
  set(BUILD_GMOCK OFF)
  set(INSTALL_GTEST OFF)
  add_subdirectory(/usr/src/googletest googletest EXCLUDE_FROM_ALL)
else()
  find_package(GTest REQUIRED)
endif()

add_executable(cpu_tests
  api_test.cpp locality_test.cpp numerics_test.cpp passes_test.cpp random_test.cpp reference.cpp sizes_test.cpp
  tiles_test.cpp threads_test.cpp trial.cpp views_test.cpp)
target_sources(cpu_tests PRIVATE halves.cpp types_test.cpp)
target_sources(cpu_tests PRIVATE
  graph/api_test.cpp graph/derivative_test.cpp graph/exact.cpp graph/grower.cpp graph/random_test.cpp
  graph/rewrites_test.cpp graph/twin.cpp)
target_sources(cpu_tests PRIVATE weight_gradient_test.cpp weight_gradient_trial.cpp)
target_include_directories(cpu_tests PRIVATE . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(cpu_tests PRIVATE convfuse GTest::gtest_main)
target_compile_options(cpu_tests PRIVATE -O1)

# Sanitizers and emulation are many times slower, so they draw fewer problems.
if(CMAKE_CROSSCOMPILING OR CONVFUSE_SANITIZE)
  set(problems 40)
else()
  set(problems 300)
endif()
foreach(shard 0 1)
  add_test(NAME cpu_tests_${shard} COMMAND cpu_tests)
  set_tests_properties(cpu_tests_${shard} PROPERTIES ENVIRONMENT
    "CONVFUSE_TEST_PROBLEMS=${problems};GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX=${shard};OMP_WAIT_POLICY=passive")
endforeach()
