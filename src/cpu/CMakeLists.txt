target_sources(convfuse PRIVATE backend.cpp)
