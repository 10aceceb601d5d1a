"""What someone can do about the reason that ended a fusion."""

from __future__ import annotations

import re

_OWN_MODULE = "put the layers into a module of their own, such as an nn.Sequential, which is traced by itself"

# The first pattern that the reason has decides.
_ADVICE = {
    "gradients are wanted": "For inference, call the model under torch.no_grad() or torch.inference_mode()",
    "random numbers|statistics from the batch": "For inference, call model.eval() first",
    "has matrix instructions": "PyTorch is likely to be faster here; strict=True runs it on convfuse all the same",
    "the dtype is": "Convert the model and its inputs with .float(), or leave it to PyTorch",
    "`optimize` has not seen": "Call it from a module's forward pass, and call optimize again after adding modules",
    "has a hook": "Remove the hook when you no longer need it",
    "TorchFunctionMode|dispatch mode": "Call the model outside that mode",
    "depends on the values in a tensor": f"Choose with torch.where instead of branching, or {_OWN_MODULE}",
    "has an? (try|with|import)|imports": f"Move that statement out of the forward pass, or {_OWN_MODULE}",
    "sets an? |that outlives the call|calls print": f"Move that side effect out of the forward pass, or {_OWN_MODULE}",
    "creates a ": f"Create it in __init__, or return a tuple in its place, or {_OWN_MODULE}",
    "no module's forward pass": f"If steps follow the convolution there, {_OWN_MODULE}",
    "not traced": f"Rewrite that line, or {_OWN_MODULE}",
    "its indices": "Do not ask for the indices unless they are needed",
    "keeps running statistics": "An InstanceNorm with track_running_stats=False is fused",
    "may change a tensor in place|comes in between": "Move what stands between the two before or after both",
    "only nearest upsampling": "If the model allows it, use mode='nearest'",
    "no fused form": "It costs one more pass over the tensor; docs/python-api.md lists the operations that are fused",
}


def advice_for(reason: str) -> str:
    """Empty if there is none."""
    return next((f"{advice}." for pattern, advice in _ADVICE.items() if re.search(pattern, reason)), "")
