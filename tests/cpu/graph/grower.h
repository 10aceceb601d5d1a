// Grows seeded random graphs from every call of the builder, in the runs that models and rewrites are made of.
#pragma once

#include "draw.h"
#include "graph/twin.h"

namespace convfuse::testing {

class Grower {
 public:
  // With `strays`, some inputs are NaN or infinite.
  Grower(Twin& twin, Draw& draw, bool strays) : twin_(twin), draw_(draw), strays_(strays) {}

  // An input, some operations and one or more outputs.
  void grow();

  Value image(const Dims& shape);
  // Each adds one operation on `x`, with the new inputs that it needs. It returns `x` if none fits.
  Value convolve(Value x);
  Value scale_or_shift(Value x);
  Value pointwise(Value x);
  Value pool(Value x);
  Value reduce(Value x);
  Value normalize(Value x);
  Value join(Value x);
  Value slice(Value x);
  Value pad(Value x);
  Value enlarge(Value x);
  Value blend(Value x);
  void output(Value x);

  // One number from a list for each spatial axis.
  Dims spatial(Value x, std::initializer_list<int64_t> among);

 private:
  Value operation(Value x);
  // Something that can be broadcast to `x`.
  Value operand(Value x, bool positive = false);
  // The axes of a reduction, which may be in groups.
  Dims axes(Value x, int64_t* groups = nullptr);
  int64_t divisor_of(int64_t number);

  Twin& twin_;
  Draw& draw_;
  bool strays_;
  std::vector<Value> values_;
};

}  // namespace convfuse::testing
