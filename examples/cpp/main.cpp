// Finds vertical edges with a 3x3 convolution, a bias and a fused ReLU: describe, plan, run.
#include <convfuse/convfuse.h>

#include <array>
#include <cstddef>
#include <cstdio>
#include <vector>

int main() {
  const convfuse::Plan plan({
      .input_shape = {1, 1, 3, 6},
      .weight_shape = {1, 1, 3, 3},
      .bias = true,
      .epilogue = {{.op = convfuse::Op::kRelu}},
  });

  const std::vector<float> image = {0, 0, 1, 1, 0, 0,  //
                                    0, 0, 1, 1, 0, 0,  //
                                    0, 0, 1, 1, 0, 0};
  const std::vector<float> sobel = {-1, 0, 1, -2, 0, 2, -1, 0, 1};
  const float bias = 0.5F;
  const std::array<convfuse::Operand, 1> operands;  // one for each step, though a ReLU ignores it

  // The caller owns all memory, and can use it again for the next run.
  std::vector<float> edges(plan.output_shape()[2] * plan.output_shape()[3]);
  std::vector<std::byte> workspace(plan.workspace_bytes());
  plan.run({.input = image.data(),
            .weight = sobel.data(),
            .bias = &bias,
            .operands = operands,
            .output = edges.data(),
            .workspace = workspace.data()});

  for (const float value : edges) std::printf("%.1f ", value);  // 4.5 4.5 0.0 0.0
  std::printf("by %s\n", plan.algorithm().c_str());
}
