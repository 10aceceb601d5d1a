if(CONVFUSE_GPUSIM)
  add_subdirectory(gpusim)
endif()
