// A graph's forward pass that saves what its gradients need, and backward passes for any of them. CPU only.
//
// Each tensor has a place in one list: the graph's inputs and numbers, its outputs, the saved buffers, the gradient
// that arrives for each output, the gradients that are asked for, and the buffers that pass from part to part.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/graph/derivative/keeping.h"

namespace convfuse::graph {

struct Asked {
  int argument = 0;
  Extents strides = {};  // of its gradient
};

struct Backward {
  struct Part {
    std::shared_ptr<const Routine> routine;
    std::vector<int> spent = {};  // the places of buffers that no later part reads
  };

  std::vector<Part> parts;
  std::vector<bool> found;  // for each that was asked for, whether a gradient reaches it
  std::vector<Index> carried_floats;
};

class Derivative {
 public:
  // `wanted` has the inputs whose gradients may be asked for.
  Derivative(const Graph& graph, const std::vector<int>& wanted, Options options);
  Derivative(const Derivative&) = delete;
  Derivative& operator=(const Derivative&) = delete;

  // It reads all inputs, and writes the outputs and the saved buffers.
  [[nodiscard]] const std::shared_ptr<const Routine>& forward() const { return routine_; }
  [[nodiscard]] const std::vector<Index>& saved_floats() const { return keeping_.buffer_floats(); }
  // For each output, whether it depends on a wanted input.
  [[nodiscard]] std::vector<bool> differentiable() const;
  // The inputs and outputs that a backward pass may read. PyTorch's would hold them too.
  [[nodiscard]] std::vector<int> held_inputs() const;
  [[nodiscard]] std::vector<int> held_outputs() const;

  // `arriving` has the strides of each output's gradient, if it gets one.
  [[nodiscard]] Backward backward(const std::vector<std::optional<Extents>>& arriving,
                                  const std::vector<Asked>& asked) const;

 private:
  Options options_;
  Forward forward_;
  std::vector<bool> flows_;
  Keeping keeping_;
  std::shared_ptr<const Routine> routine_;
};

}  // namespace convfuse::graph
