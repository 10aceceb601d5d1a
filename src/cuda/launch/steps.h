// The host side of device/steps.cuh: a pass's steps as a type.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cuda/launch/layer.h"

namespace convfuse::cuda {

// Steps that a kernel applies as one. Shifts or scales that follow each other are `whole`: see device::Folded.
struct StepRun {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::optional<Pointwise> whole;
};

std::vector<StepRun> fold(const std::vector<Pointwise>& steps);

// Whether a tensor operand is read at the output's offsets.
bool shares_offsets(const Layer& problem, const Pointwise& step);

// A device::Chain.
std::string chain_type(const Layer& problem, const std::vector<Pointwise>& steps);

}  // namespace convfuse::cuda
