# Installs the library, its headers and the files behind find_package(convfuse).
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/convfuse)
install(TARGETS convfuse EXPORT convfuse-targets)
install(DIRECTORY include/convfuse TYPE INCLUDE)
install(EXPORT convfuse-targets NAMESPACE convfuse:: DESTINATION ${package_dir})
write_basic_package_version_file(convfuse-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/convfuse-config.cmake ${PROJECT_BINARY_DIR}/convfuse-config-version.cmake DESTINATION ${package_dir})
