find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native NB_SUPPRESS_WARNINGS
  native.cpp native_cuda.cpp native_graph.cpp native_guards.cpp native_rates.cpp native_threads.cpp native_weights.cpp)
target_sources(_native PRIVATE native_gradient.cpp native_training.cpp)
target_link_libraries(_native PRIVATE convfuse OpenMP::OpenMP_CXX)
target_include_directories(_native PRIVATE ${PROJECT_SOURCE_DIR}/src)
if(SKBUILD)
  install(TARGETS _native LIBRARY DESTINATION convfuse)
else()
  set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/convfuse)
endif()
