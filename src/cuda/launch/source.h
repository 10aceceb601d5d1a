// Writes the generated part of a program: a configuration struct, and entry points that instantiate the headers.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "core/lowering.h"

namespace convfuse::cuda {

// Whether the convolution's output is stored with its channels adjacent.
bool stores_channels_last(const Lowered& problem);

// Steps that a kernel applies as one. Shifts or scales that follow each other are `whole`: see device::Folded.
struct StepRun {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::optional<Pointwise> whole;
};

std::vector<StepRun> fold(const std::vector<Pointwise>& steps);

class Source {
 public:
  // Starts with what all families need: channels, weight strides and the epilogue. `header` defines the kernel.
  // `largest_count` bounds the threads and pieces of work that the family numbers.
  Source(const Lowered& problem, const char* header, double largest_count = 0);

  void alias(const char* name, const std::string& type);
  void constant(const char* name, const std::string& type, const std::string& value);
  void flag(const char* name, bool value);
  void number(const char* name, Index value, const char* type = "int");
  void table(const char* name, const char* type, const std::vector<std::string>& entries);

  // An entry point that makes one call of a template in the headers.
  void helper(const std::string& name, int threads, const std::string& call);

  // The whole text. `call` runs the convolution, and has `$` in place of its template arguments.
  [[nodiscard]] std::string finish(int threads, int blocks_per_multiprocessor, const std::string& call,
                                   const char* more_parameters = "") const;

 private:
  bool convolves_twice_;
  std::string includes_;
  std::string members_;
  std::string helpers_;
};

// "{1, 2, 3}"
std::string braced(std::initializer_list<Index> values);

}  // namespace convfuse::cuda
