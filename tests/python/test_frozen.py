"""Frozen weights are packed once, and again after a change, however it was made."""

import os

import convfuse
import pytest
import torch
import torch.distributed as dist
import torch.nn.functional as F
from convfuse import _native
from convfuse._launch import packing
from models import assert_close, image, pair
from torch import nn


@pytest.fixture
def packings(monkeypatch):
    seen, pack = [], packing.pack
    monkeypatch.setattr(packing, "pack", lambda *args: seen.append(1) or pack(*args))
    return seen


def layer(channels):
    """Its weights are read whole with 32 channels, and sampled with 96."""
    model = convfuse.optimize(nn.Conv2d(channels, channels, 3, bias=False), frozen=True, strict=True)
    return model, image(1, channels, 8, 8)


def assert_current(model, x):
    assert_close(model(x), F.conv2d(x, model.weight))


def swap_filters(weight):
    weight.data[[3, 4]] = weight.data[[4, 3]]


def set_through_numpy(weight):
    weight.detach().numpy()[5] = 0.25


def swap_tensors(weight):
    torch.utils.swap_tensors(weight, nn.Parameter(torch.randn_like(weight)))


WRITES = {
    "whole": lambda w: w.data.copy_(torch.randn_like(w)),
    "negated": lambda w: w.data.neg_(),
    "flipped": lambda w: w.data.copy_(w.flip(3)),
    "one filter": lambda w: w.data[17].mul_(2),
    "one input channel": lambda w: w.data[:, 29].zero_(),
    "one tap": lambda w: w.data[..., 2, 1].add_(1),
    "a block": lambda w: w.data[:16, -16:].zero_(),
    "pruned": lambda w: w.data.mul_(w.abs() > w.abs().max() / 100),
    "average": lambda w: torch._foreach_lerp_([w.data], [torch.randn_like(w)], 1e-4),
    "adapter": lambda w: w.data.add_((torch.randn(len(w), 2) @ torch.randn(2, w[0].numel())).view(w.shape) / 50),
    "last bits": lambda w: w.data.view(torch.int32).add_(1),
    "vector": lambda w: nn.utils.vector_to_parameters(torch.randn(w.numel()), [w]),
    "filters swapped": swap_filters,
    "numpy": set_through_numpy,
    "tensors swapped": swap_tensors,
}


@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
@pytest.mark.parametrize("channels", [32, 96])
@torch.no_grad()
def test_writes_that_pytorch_does_not_record(channels, layout, packings):
    model, x = layer(channels)
    model.to(memory_format=layout)(x)
    for count, (name, write) in enumerate(WRITES.items(), 2):
        write(model.weight)
        for _ in range(2):
            assert_current(model, x)
        assert len(packings) == count, name


@pytest.mark.parametrize("shape", [(70, 130, 3, 3), (600, 1, 9, 9), (3, 5, 4000), (40, 30, 5, 5, 5)])
def test_the_sample_meets_every_index_of_every_axis(shape):
    weight = torch.zeros(shape)
    watch = _native.Watch(weight.data_ptr(), shape, weight.stride(), False)
    for axis, size in enumerate(shape):
        for index in range(size):
            weight.select(axis, index).fill_(1)
            assert watch.changed()
            weight.select(axis, index).zero_()
    assert not watch.changed()


@pytest.mark.parametrize(("shape", "calls"), [((7, 1, 1), 1), ((64, 64, 10), 1), ((91, 79, 7), 13)])
def test_a_change_to_one_element_shows_within_a_call_for_each_16_kib(shape, calls):
    weight = torch.zeros(shape)
    for index in (0, weight.numel() // 3, -1):
        watch = _native.Watch(weight.data_ptr(), shape, weight.stride(), False)
        weight.view(-1)[index] += 1e-30
        assert any(watch.changed() for _ in range(calls))


class ThroughData(torch.optim.Optimizer):
    def __init__(self, parameters):
        super().__init__(parameters, {})

    def step(self):
        self.param_groups[0]["params"][0].data[50, 50, 1, 1] += 5


OPTIMIZERS = [
    lambda p: torch.optim.SGD(p, 5, fused=True),
    lambda p: torch.optim.SGD(p, 5, foreach=True),
    lambda p: torch.optim.AdamW(p, 5, weight_decay=0, fused=True),
    lambda p: torch.optim.Adagrad(p, 5, fused=True),
    ThroughData,
]


@pytest.mark.parametrize("make", OPTIMIZERS)
@torch.no_grad()
def test_an_optimizer_that_moves_one_element(make, packings):
    (model, x), (other, _) = layer(96), layer(96)
    optimizer, model.weight.grad = make(model.parameters()), torch.zeros_like(model.weight)
    model.weight.grad[50, 50, 1, 1] = 1
    for _ in range(3):
        assert_current(model, x)
        other(x)
        optimizer.step()
    assert len(packings) == 3 + 1


def test_an_update_by_hand_after_a_backward_pass():
    model, x = layer(96)
    model(x).sum().backward()
    model.weight.data[50, 50, 1, 1] -= model.weight.grad[50, 50, 1, 1]
    assert_current(model, x)


@pytest.mark.parametrize("made_in_inference_mode", [False, True])
def test_loading_in_inference_mode(made_in_inference_mode, packings):
    with torch.inference_mode(made_in_inference_mode):
        model, x = layer(96)
    with torch.inference_mode():
        model(x), model(x)
        state = {"weight": model.weight.clone()}
        state["weight"][50, 50, 1, 1] = 5
        model.load_state_dict(state)
        assert_current(model, x)
    assert len(packings) == 2


@torch.no_grad()
def test_a_write_can_be_announced():
    model, x = layer(96)
    model(x)
    model.weight.data[50, 50, 1, 1] = 5
    torch.autograd.graph.increment_version(model.parameters())
    assert_current(model, x)


def _shard(rank, store):
    from torch.distributed.fsdp import fully_shard

    torch.set_num_threads(1)
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    dist.init_process_group("gloo", init_method=f"file://{store}", rank=rank, world_size=1)
    mesh = dist.device_mesh.init_device_mesh("cpu", (1,))
    torch.manual_seed(0)
    block = nn.Sequential(nn.Conv2d(96, 96, 3, padding=1), nn.GELU())
    models, results = pair(nn.Sequential(block, nn.Conv2d(96, 16, 3), nn.SiLU()), frozen=True, strict=True), [[], []]
    x = image(1, 96, 6, 6)
    for model, outputs in zip(models, results, strict=True):
        fully_shard(model[0], mesh=mesh)
        fully_shard(model, mesh=mesh)
        optimizer = torch.optim.SGD(model.parameters(), 0.5)
        for _ in range(3):
            optimizer.zero_grad()
            outputs.append(model(x))
            outputs[-1].square().mean().backward()
            optimizer.step()
        with torch.no_grad():
            for _ in range(3):
                outputs.append(model(x))
                model[0][0].weight.to_local()[20, 50, 1, 1] += 5
    assert_close(results[1], results[0], 1e-3)
    dist.destroy_process_group()


def test_fully_sharded_data_parallel(tmp_path):
    torch.multiprocessing.spawn(_shard, (tmp_path / "store",))
