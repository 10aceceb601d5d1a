"""convfuse's entry for any KernelBench problem. The solution is the problem's text followed by this file's.

The harness seeds the generator before each constructor, so this gets the same weights as the reference.
"""

from typing import Any

import convfuse
from torch import nn


class ModelNew(nn.Module):
    def __init__(self, *arguments: Any) -> None:
        super().__init__()
        self.model = convfuse.optimize(Model(*arguments), strict=True)  # noqa: F821 (the problem defines it)

    def forward(self, *inputs: Any) -> Any:
        return self.model(*inputs)
