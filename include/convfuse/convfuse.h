// The whole public API: describe a Problem, make a Plan, pack the weights, run.
#pragma once

#include "convfuse/plan.h"
#include "convfuse/problem.h"
