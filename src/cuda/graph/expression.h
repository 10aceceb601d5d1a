// Writes nodes as device code: one statement for each, made of the templates in device/graph.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "cuda/graph/job.h"
#include "cuda/graph/walk.h"

namespace convfuse::cuda {

std::string float_text(double value);

// Of a Map, given its operands' names.
std::string map_text(const graph::Map& map, const std::vector<std::string>& operands);

// The operation of device/operations.cuh that a sum, a minimum or a maximum folds with.
const char* fold_name(Fold fold);

// Adds the arguments that it needs to the job. Sizes are among them; windows, steps and channels of joins are
// constants.
class ExpressionWriter {
 public:
  ExpressionWriter(const Nodes& nodes, const Homes& homes, const Expression& expression, const Walk& walk, Job& job)
      : nodes_(nodes), homes_(homes), expression_(expression), walk_(walk), job_(job) {}

  // A lambda from a point to the node's values there.
  std::string function(Id id);

  // The statements that compute all the reductions of a device::Row named `row`. Functions then use their results.
  std::string reductions();

  // The name of an argument with the length of a row.
  std::string row_length(Index length) { return size("row " + std::to_string(length), length); }

  // A device::Target.
  std::string target(const Placement& tensor);

 private:
  // The body of one lambda.
  struct Scope {
    std::string text;
    std::map<std::string, std::string> names;                  // of what it has defined, by their definitions
    std::map<std::pair<Id, std::string>, std::string> values;  // by node and point
  };

  template <typename Body>
  std::string lambda(const Body& body);
  std::string define(char prefix, const std::string& definition);
  std::string size(const std::string& key, Index value);
  std::string tensor(const Placement& tensor, Binding::Use use);

  [[nodiscard]] bool is_computed(Id id) const;
  [[nodiscard]] std::set<Id> shared_by_sweeps() const;

  std::string value(Id id, const std::string& point);
  std::string load(Id id, const std::string& point);
  std::string compute(Id id, const std::string& point);
  std::string remap(Id id, std::string point);
  std::string pool(Id id, const std::string& point);
  std::string join(Id id, std::size_t first, const std::string& point);

  const Nodes& nodes_;
  const Homes& homes_;
  const Expression& expression_;
  const Walk& walk_;
  Job& job_;
  std::vector<Scope> scopes_;
  std::map<std::string, std::string> sizes_;
  std::map<Id, std::string> fixed_;  // the arguments of loaded nodes, and the results of reductions
  std::map<Id, std::string> held_;   // of a row, at `row_point_`
  std::string row_point_;            // that of the outermost lambda
  int names_ = 0;
};

}  // namespace convfuse::cuda
