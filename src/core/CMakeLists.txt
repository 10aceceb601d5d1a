target_sources(convfuse PRIVATE
  checks.cpp
  graph/arena.cpp
  graph/builder.cpp
  graph/composites.cpp
  graph/graph.cpp
  graph/layers.cpp
  graph/nodes.cpp
  graph/plan.cpp
  graph/rewrites/affine.cpp
  graph/rewrites/averages.cpp
  graph/rewrites/moves.cpp
  graph/rewrites/pools.cpp
  graph/rewrites/rewriter.cpp
  graph/rewrites/upsampling.cpp
  graph/simplify.cpp
  lowering.cpp
  offers.cpp
  passes.cpp
  plan.cpp
  rates.cpp
  rewrites.cpp
  steps.cpp
  validation.cpp)
target_sources(convfuse PRIVATE weight_gradient/lowering.cpp weight_gradient/plan.cpp)
