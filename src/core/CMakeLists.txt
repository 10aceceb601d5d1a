target_sources(convfuse PRIVATE
  checks.cpp
  graph/arena.cpp
  graph/builder.cpp
  graph/composites.cpp
  graph/graph.cpp
  graph/layers.cpp
  graph/nodes.cpp
  graph/plan.cpp
  graph/simplify.cpp
  lowering.cpp
  offers.cpp
  passes.cpp
  plan.cpp
  rates.cpp
  rewrites.cpp
  steps.cpp
  validation.cpp)
