"""Every private name of PyTorch that convfuse uses. No other module names one.

A release of PyTorch may drop any of them, which one warning then says. An `_optional` one has a substitute that is
slower or more cautious. Without an `_essential` one, `REFUSAL` is set, and every convolution runs in PyTorch.
"""

from __future__ import annotations

import functools
import itertools
import operator
import pkgutil
import warnings
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd import forward_ad

from convfuse._errors import FallbackWarning

_missing: dict[str, bool] = {}  # whether each is essential
_ABSENT = object()
_ticks = itertools.count(1)


def _look_up(name: str) -> Any:
    """`name` is a module, a colon, and a path of attributes."""
    try:
        return pkgutil.resolve_name(name)
    except (AttributeError, ImportError):
        return _ABSENT


def _optional(name: str, substitute: Any, essential: bool = False) -> Any:
    if (found := _look_up(name)) is not _ABSENT:
        return found
    _missing[name.replace(":", ".")] = essential
    return substitute


def _essential(name: str) -> Any:
    """Nothing calls the substitute, because of `REFUSAL`."""

    def absent(*args: Any, **kwargs: Any) -> Any:
        raise RuntimeError(f"convfuse: {REFUSAL}")

    return _optional(name, absent, essential=True)


def _recognised(name: str) -> Any:
    """Something that is only compared with what a model uses. The substitute equals nothing else."""
    return _optional(name, lambda: None)


def _attribute(owner: object, name: str) -> str:
    """The name of an essential attribute."""
    if not hasattr(owner, name):
        _missing[f"{getattr(owner, '__name__', type(owner).__name__)}.{name}"] = True
    return name


def _warn(text: str) -> None:
    warnings.warn(f"convfuse: {text}. A later release of convfuse may mend that", FallbackWarning, stacklevel=2)


# The state of this thread. Every call asks, so these are PyTorch's built-in functions themselves.
may_autocast: Callable[[], bool] = _optional("torch:_C._is_any_autocast_enabled", lambda: True)
is_jit_tracing: Callable[[], bool] = _optional("torch:_C._is_tracing", torch.jit.is_tracing)  # type: ignore[attr-defined]
has_transforms: Callable[[], bool] = _essential("torch:_C._are_functorch_transforms_active")
dispatch_mode_count: Callable[[], int] = _essential("torch:_C._len_torch_dispatch_stack")
dual_level: Callable[[], int] = functools.partial(getattr, forward_ad, _attribute(forward_ad, "_current_level"))
may_have_function_modes: Callable[[], bool] = _optional("torch:_C._is_torch_function_mode_enabled", lambda: True)

# Modes.
dispatch_modes: Callable[[], list[Any]] = _essential("torch.utils._python_dispatch:_get_current_dispatch_mode_stack")
function_modes: Callable[[], list[Any]] = _essential("torch.overrides:_get_current_function_mode_stack")
pop_function_mode: Callable[[], Any] = _essential("torch.overrides:_pop_mode")
push_function_mode: Callable[[Any], None] = _essential("torch.overrides:_push_mode")
DEFAULT_DEVICE_MODE = _recognised("torch.utils._device:DeviceContext")
without_dispatch_modes = _essential("torch.utils._python_dispatch:_disable_current_modes")
without_torch_function = _essential("torch:_C.DisableTorchFunction")
without_autocast = _essential("torch:_C._DisableAutocast")
without_transforms = _essential("torch._functorch.pyfunctorch:temporarily_clear_interpreter_stack")
below_autograd = _essential("torch:_C._AutoDispatchBelowAutograd")

# Tensors.
is_zero_tensor: Callable[[Tensor], bool] = _essential("torch:Tensor._is_zerotensor")
has_storage: Callable[[Tensor], bool] = _essential("torch:_C._has_storage")
is_transformed: Callable[[Tensor], bool] = _essential("torch:_C._functorch.is_functorch_wrapped_tensor")
# The count of a tensor's changes in place. The substitute has every tensor changed at every look.
version: Callable[[Tensor], int] = (
    operator.attrgetter("_version") if _optional("torch:Tensor._version", None) else lambda _: next(_ticks)
)
COUNTS_CHANGES = "torch.Tensor._version" not in _missing
SYMBOLIC_PACKAGE: str = _optional("torch._subclasses:__name__", "torch._subclasses", essential=True)
# Compares all that we need of several tensors in one call.
TensorGuards = _optional("torch:_C._dynamo.guards.TensorGuards", None)
# What Inductor's code allocates with: it skips the dispatcher, which is a tenth of a small call.
empty_on_cpu: Callable[[Any, Any, torch.dtype], Tensor] = _optional(
    "torch:_C._dynamo.guards._empty_strided_cpu",
    lambda shape, strides, dtype: torch.empty_strided(shape, strides, dtype=dtype, device="cpu"),
)
multiply_each = _optional("torch:_foreach_mul_", lambda tensors, factor: [each.mul_(factor) for each in tensors])
add_to_each = _optional(
    "torch:_foreach_add_",
    lambda tensors, others, alpha: [*map(functools.partial(Tensor.add_, alpha=alpha), tensors, others)],
)


def _map_plain_containers(kind: type, function: Callable[[Any], Any], value: Any) -> Any:
    inner = functools.partial(_map_plain_containers, kind, function)
    if type(value) is dict:
        return {key: inner(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(inner, value))
    return function(value) if isinstance(value, kind) else value


tree_map_only = _optional("torch.utils._pytree:tree_map_only", _map_plain_containers)

# Autograd.
saved_tensors_hooks: Callable[[bool], Any] = _essential("torch:_C._autograd._top_saved_tensors_default_hooks")
will_execute_node: Callable[[Any], bool] = _essential("torch:_C._will_engine_execute_node")
backward_pass_id: Callable[[], int] = _essential("torch:_C._current_graph_task_id")  # -1 outside of one
after_backward_pass = _essential("torch.autograd:Variable._execution_engine.queue_callback")
raw_saved_tensors = _essential("torch:_C._FunctionBase._raw_saved_tensors").__get__  # of a function's context

# Convolutions. The public switches take microseconds to read.
select_conv_backend = _essential("torch:_C._select_conv_backend")
conv_memory_format = _essential("torch:_C._conv_determine_backend_memory_format")
_cudnn: Any = torch.backends.cudnn
cudnn_enabled: Callable[[], bool] = _optional("torch:_C._get_cudnn_enabled", lambda: _cudnn.enabled)
cudnn_benchmark: Callable[[], bool] = _optional("torch:_C._get_cudnn_benchmark", lambda: _cudnn.benchmark)
cudnn_deterministic: Callable[[], bool] = _optional("torch:_C._get_cudnn_deterministic", lambda: _cudnn.deterministic)
deterministic_algorithms: Callable[[], bool] = _optional(
    "torch:_C._get_deterministic_algorithms", torch.are_deterministic_algorithms_enabled
)
cudnn_conv_precision: Callable[[], str] = functools.partial(
    _optional("torch:_C._get_fp32_precision_getter", lambda *_: _cudnn.conv.fp32_precision), "cuda", "conv"
)


def _public_stream(device_index: int) -> int:
    return int(torch.cuda.current_stream(device_index).cuda_stream)


current_stream: Callable[[int], int] = (
    _optional("torch:_C._cuda_getCurrentRawStream", _public_stream) if torch.version.cuda else _public_stream
)

# Functions and their schemas, for the tracer and the matcher.
BUILT_IN_NAMESPACES = [
    _optional(f"torch:_C.{name}", None) for name in ("_VariableFunctions", "_nn", "_special", "_fft", "_linalg")
]
# The globals of a function that only chooses between two others, as `max_pool2d` does.
CHOOSER_GLOBALS = _optional("torch._jit_internal:__dict__", None)
ASSERT = _recognised("torch:_assert")
LOG_USAGE = _recognised("torch:_C._log_api_usage_once")
TRACING_STATE = _recognised("torch:_C._get_tracing_state")
has_kernel: Callable[[str], bool] = _essential("torch:_C._dispatch_has_kernel")
schema_of = operator.attrgetter(_attribute(torch.ops.aten.relu.default, "_schema"))

# Modules.
_module = nn.Module()
MEMBER_TABLES = tuple(_attribute(_module, name) for name in ("_parameters", "_buffers", "_modules"))
_, _BUFFERS, CHILDREN = MEMBER_TABLES
PRE_HOOKS = _attribute(_module, "_forward_pre_hooks")
OTHER_HOOKS = tuple(_attribute(_module, name) for name in ("_forward_hooks", "_backward_hooks", "_backward_pre_hooks"))
GLOBAL_HOOKS = tuple(_attribute(nn.modules.module, f"_global{name}") for name in (*OTHER_HOOKS, PRE_HOOKS))
CALL = _attribute(_module, "_call_impl")
COMPILED_CALL = _attribute(_module, "_compiled_call_impl")
REPLICATE = _attribute(_module, "_replicate_for_data_parallel")
BATCH_NORM_RANK_CHECKS = {rank: _recognised(f"torch.nn:BatchNorm{rank}d._check_input_dim") for rank in (1, 2, 3)}
CONVOLUTION_MODULES = _optional(
    "torch.nn.modules.conv:_ConvNd",
    (nn.Conv1d, nn.Conv2d, nn.Conv3d, nn.ConvTranspose1d, nn.ConvTranspose2d, nn.ConvTranspose3d),
)
BATCH_AND_INSTANCE_NORMS = _optional(
    "torch.nn.modules.batchnorm:_NormBase",
    (nn.BatchNorm1d, nn.BatchNorm2d, nn.BatchNorm3d, nn.InstanceNorm1d, nn.InstanceNorm2d, nn.InstanceNorm3d),
)


def set_buffer(module: nn.Module, name: str, buffer: Tensor) -> None:
    """Past the module's `__setattr__` and the registration hooks, if that is possible."""
    if hasattr(module, _BUFFERS):
        getattr(module, _BUFFERS)[name] = buffer
    else:
        setattr(module, name, buffer)


def pruned_name(hook: Any) -> str | None:
    """The attribute that a pruning hook computes, if it tells."""
    return getattr(hook, "_tensor_name", None)


# The compiler, which takes seconds to import, and so is looked up only when it is needed.
def is_exporting() -> bool:
    """PyTorch 2.11's Dynamo answers the public question with True under `torch.compile` too."""
    flag = getattr(torch.compiler, "_is_exporting_flag", None)
    return torch.compiler.is_exporting() if flag is None else bool(flag)


def register_backend(backend: Callable[..., Any], name: str) -> None:
    register = _look_up("torch._dynamo:register_backend")
    if register is _ABSENT:
        _warn(f"this PyTorch lacks torch._dynamo.register_backend, so torch.compile does not know {name!r}")
    else:
        register(backend, name=name)


@functools.cache
def _inductor() -> tuple[Any, Any] | None:
    found = _look_up("torch._inductor.compile_fx:compile_fx"), _look_up("torch._inductor:list_mode_options")
    if _ABSENT not in found:
        return found
    _warn("this PyTorch lacks the entry points of torch._inductor, so a fused graph runs without being compiled")
    return None


def compile_with_inductor(module: torch.fx.GraphModule, inputs: Any, mode: str | None, options: dict[str, Any]) -> Any:
    if (inductor := _inductor()) is None:
        return module.forward
    compile_fx, mode_options = inductor
    return compile_fx(module, inputs, config_patches={**(mode_options(mode) if mode else {}), **options})


_lacks = f"this PyTorch ({torch.__version__}) lacks {', '.join(_missing)}"
# Why no convolution may run on our kernels; empty if they may.
REFUSAL = _lacks if any(_missing.values()) else ""
if _missing:
    _warn(f"{_lacks}, so {'convolutions run in PyTorch' if REFUSAL else 'some calls may be slower'}")
