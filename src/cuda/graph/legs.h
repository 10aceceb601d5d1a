// The two kinds of work that a run of a graph enqueues.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "convfuse/graph_plan.h"
#include "cuda/graph/job.h"
#include "cuda/launch/design.h"

namespace convfuse::cuda {

inline constexpr std::size_t kMaxJobs = 16;
inline constexpr std::size_t kMaxArgumentBytes = 4096;  // of a launch

// A convolution with its drain, which is one Design.
struct LayerLeg {
  Choice choice;
  double seconds = 0;  // estimated
  Layer layer;
  Design design;
  bool prepacked = false;
  Home input;
  Home weight;
  Home output;  // a constant if nothing is stored
  Home scratch;
  std::vector<Home> operands;  // by their slots
};

// One launch of generated code.
struct JobLeg {
  std::vector<Job> jobs;
  bool open = false;  // its jobs are small, and others like them may join it
  std::size_t module = 0;
  std::string entry = {};
};

using Leg = std::variant<LayerLeg, JobLeg>;

// All that it reads or writes.
std::vector<Home> homes_of(const Leg& leg);

double estimated_seconds(const Leg& leg);

// For people: "mma/c64-4x64-k72 pooling summing", or "points + points".
std::string describe(const Leg& leg);

// Gives each JobLeg its entry point. Equal ones share it, and a few share a module, so that many compile side by side.
std::vector<Module> write_modules(std::vector<Leg>& legs);

}  // namespace convfuse::cuda
