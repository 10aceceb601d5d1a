// The whole public API: describe a Problem or a Graph, make a plan, pack the weights, run.
#pragma once

#include "convfuse/graph.h"
#include "convfuse/graph_plan.h"
#include "convfuse/plan.h"
#include "convfuse/problem.h"
#include "convfuse/weight_gradient.h"
