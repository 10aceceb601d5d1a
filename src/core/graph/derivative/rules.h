// The derivative of each kind of node, with PyTorch's choices where there is none.
#pragma once

#include <functional>

#include "core/graph/derivative/forward.h"

namespace convfuse::graph {

// What a rule works with. `Id`s that are called `node` are the forward graph's, and all others the builder's.
class Tape {
 public:
  // How a rule reads a value of the forward pass.
  enum class Reading : std::uint8_t {
    kAsItWas,
    kHeld,     // PyTorch holds it too, so one of the caller's tensors is read as it is now
    kExactly,  // the same, and it is not computed again, which might round it differently
  };

  virtual ~Tape() = default;
  [[nodiscard]] virtual const Forward& forward() const = 0;
  virtual Builder& builder() = 0;
  [[nodiscard]] virtual bool wants(Id node) const = 0;
  virtual Id read(Id node, Reading reading) = 0;
  // Whether reading a node would compute it again from its operands.
  [[nodiscard]] virtual bool recomputes(Id node) const = 0;

  // Adds a term to a node's gradient, or to that of some of its channels.
  virtual void add(Id node, Id term) = 0;
  virtual void add_to_channels(Id node, Index first, Id term) = 0;
  // Does some of that later, before the next convolution's rule. Only the inputs' gradients can wait.
  virtual void defer(std::function<void()> work) = 0;
};

// Passes the gradient of a node on to those of its operands that want one. A rule that wants less reads no more.
void pass_back(Tape& tape, Id node, Id gradient);

void pass_through_map(Tape& tape, Id node, Id gradient);
void pass_through_normalization(Tape& tape, const Graph::State::Normalization& normalization, Id gradient);
// A Join, Remap, Shuffle, Blend or Window.
void pass_through_move(Tape& tape, Id node, Id gradient);

}  // namespace convfuse::graph
