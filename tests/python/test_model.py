"""The optimized model is still the user's model."""

import copy
import gc
import inspect
import io
import pickle
import weakref
from pathlib import Path

import convfuse
import pytest
import torch
from convfuse._launch import packing
from models import Block, assert_agree, assert_close, convolves_in_pytorch, fused, image, pair
from torch import nn
from torch.nn.utils import parametrizations


def saved_and_loaded(model):
    buffer = io.BytesIO()
    torch.save(model, buffer)
    return torch.load(io.BytesIO(buffer.getvalue()), weights_only=False)


def test_it_looks_the_same():
    stock, fast = pair(Block())
    fast(image())
    assert convfuse.optimize(fast) is fast
    assert (repr(fast), set(dir(fast))) == (repr(stock), set(dir(stock)))
    assert [(name, type(m)) for name, m in fast.named_modules()] == [(n, type(m)) for n, m in stock.named_modules()]
    assert list(fast.state_dict()) == list(stock.state_dict())
    assert inspect.signature(fast.forward) == inspect.signature(stock.forward)


def test_restore_leaves_nothing_behind():
    stock = Block().eval()
    stock.conv1.forward = torch.nn.Conv2d.forward.__get__(stock.conv1)
    restored = convfuse.optimize(convfuse.optimize(copy.deepcopy(stock)), frozen=True)
    assert fused(restored, x := image())[0] == "batch_norm relu"
    assert convfuse.restore(restored) is restored
    assert [vars(m).keys() for m in restored.modules()] == [vars(m).keys() for m in stock.modules()]
    assert torch.equal(restored(x), stock(x))
    assert b"convfuse" not in pickle.dumps(restored)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, saved_and_loaded])
@pytest.mark.parametrize("frozen", [False, True])
def test_a_copy_is_optimized_and_independent(duplicate, frozen):
    stock, fast = pair(Block().eval(), frozen=frozen, strict=True)
    fast(x := image())
    twin = duplicate(fast)
    fast.load_state_dict(Block().state_dict())
    fast.scale = 9
    assert_agree(stock, twin, x)
    assert fused(twin, x) == fused(stock, x)
    with pytest.raises(RuntimeError, match="strict"):
        twin.double()(x.double())


def test_a_parametrized_model_can_be_copied():
    fast = convfuse.optimize(parametrizations.weight_norm(nn.Conv2d(3, 4, 3)))
    twin, expected = copy.deepcopy(fast), fast(x := image())
    fast.bias.data.zero_()
    assert_close(twin(x), expected)


def test_a_model_saved_by_the_first_release_loads():
    saved = torch.load(Path(__file__).with_name("saved_model_1.pt"), weights_only=False)
    assert_close(saved["model"](saved["input"]), saved["output"])
    assert fused(saved["model"], saved["input"]) == ["batch_norm relu"]
    assert saved["model"].forward.settings.strict


def test_fx_graph_modules():
    stock, fast = pair(Block().eval())
    graph = torch.fx.symbolic_trace(fast)
    assert_agree(stock, graph, x := image())
    convfuse.optimize(graph)
    assert fused(graph, x) == fused(fast, x)
    assert_agree(stock, saved_and_loaded(graph), x)


def test_data_parallel_replicas_use_their_own_parameters():
    fast = convfuse.optimize(nn.Conv2d(3, 4, 3, bias=False))
    replica = fast._replicate_for_data_parallel()
    replica.weight, replica.bias = fast.weight * 2, None
    assert_close(replica(x := image()), fast(x) * 2)
    assert not convolves_in_pytorch(lambda: replica(x))


def test_it_moves_between_dtypes_and_devices():
    stock, fast = pair(Block().eval(), frozen=True)
    x = image()
    for dtype in (torch.float32, torch.float64, torch.bfloat16):
        bound = {torch.float32: 1e-4, torch.float64: 0, torch.bfloat16: 0.05}[dtype]
        assert_close(fast.to(dtype)(x.to(dtype)), stock.to(dtype)(x.to(dtype)), bound)
    assert_agree(stock.float(), fast.float(), x)
    assert not convolves_in_pytorch(lambda: fast(x))
    assert fast.to("meta")(x.to("meta")).shape == (2, 4, 6, 7)


@pytest.mark.parametrize("rank", [2, 3])
@pytest.mark.parametrize("groups", [1, 4])
def test_channels_last_in_gives_channels_last_out(rank, groups):
    layout = {2: torch.channels_last, 3: torch.channels_last_3d}[rank]
    stock, fast = pair(nn.Sequential(getattr(nn, f"Conv{rank}d")(4, 8, 3, groups=groups), nn.ReLU()))
    x = image(2, 4, *[6] * rank).contiguous(memory_format=layout)
    assert_close(fast(x), stock(x))
    assert fast(x).is_contiguous(memory_format=layout)
    assert fast(x.contiguous()).is_contiguous()


def test_frozen_weights_are_packed_once_and_freed_with_the_model():
    gc.collect()
    before = set(packing._entries)
    fast = convfuse.optimize(nn.Conv2d(16, 16, 3), frozen=True)
    fast(image(1, 16, 9, 9))
    (key,) = set(packing._entries) - before
    (packed,) = packing._entries[key].formats.values()
    fast(image(1, 16, 9, 9))
    assert next(iter(packing._entries[key].formats.values())) is packed
    weight = weakref.ref(fast.weight)
    del fast
    gc.collect()
    assert weight() is None
    assert key not in packing._entries


def test_a_call_keeps_no_tensor_alive():
    fast, x = convfuse.optimize(Block().eval()), image()
    with torch.no_grad():
        references = [weakref.ref(x), weakref.ref(fast(x))]
    del x
    assert [reference() for reference in references] == [None, None]


def test_inference_mode():
    with torch.inference_mode():
        assert_agree(*pair(Block().eval(), frozen=True), image())


def test_only_modules_are_accepted():
    with pytest.raises(ValueError, match=r"model is a function, but must be a torch\.nn\.Module"):
        convfuse.optimize(lambda x: x)
