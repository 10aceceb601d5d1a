"""Threads, forked workers, other processes, and caches that stay small."""

import concurrent.futures
import gc
import os
import sys

import convfuse
import pytest
import torch
import torch.distributed as dist
from convfuse._launch import launch
from models import Block, assert_close, image, pair
from torch import nn


def test_threads_share_one_model():
    stock, fast = pair(Block().eval(), frozen=True)
    inputs = [image(1, 3, 4 + index % 5, 4 + index) for index in range(100)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            results = list(pool.map(torch.no_grad()(fast), inputs * 3))
    finally:
        sys.setswitchinterval(interval)
    assert_close(results, [stock(x) for x in inputs] * 3)


def test_plans_follow_pytorchs_thread_count(monkeypatch):
    fast, seen, before = convfuse.optimize(nn.Conv2d(3, 4, 3)), [], torch.get_num_threads()
    call = launch.CpuLaunch.__call__
    monkeypatch.setattr(
        launch.CpuLaunch, "__call__", lambda self, *a: seen.append(self.options.threads) or call(self, *a)
    )
    try:
        for count in (1, 3, 1):
            torch.set_num_threads(count)
            fast(image())
    finally:
        torch.set_num_threads(before)
    assert seen == [1, 3, 1]


@pytest.mark.filterwarnings("ignore:This (DataLoader will|process .* is multi-threaded)")
@torch.no_grad()
def test_data_loader_workers_after_the_parent_has_used_its_threads():
    stock, fast = pair(nn.Sequential(nn.Conv2d(16, 16, 3), nn.ReLU()).requires_grad_(False))
    inputs = image(4, 16, 64, 64)
    fast(inputs[:2])
    options = {"num_workers": 2, "multiprocessing_context": "fork", "timeout": 120}
    loader = torch.utils.data.DataLoader(inputs, 2, collate_fn=lambda batch: fast(torch.stack(batch)), **options)
    assert_close(torch.cat(list(loader)), stock(inputs))


@torch.no_grad()
def test_ten_thousand_sizes_do_not_grow_the_caches():
    fast = convfuse.optimize(nn.Sequential(nn.Conv2d(1, 1, 1), nn.ReLU()), frozen=True)
    x, counts = image(1, 1, 100, 100), []
    for height in range(1, 101):
        for width in range(1, 101):
            fast(x[..., :height, :width])
        if height in (4, 100):
            gc.collect()
            counts.append(sys.getallocatedblocks())
    assert counts[1] - counts[0] < 2000


def _train(rank, store):
    torch.set_num_threads(1)
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    dist.init_process_group("gloo", init_method=f"file://{store}", rank=rank, world_size=2)
    torch.manual_seed(0)
    models = pair(nn.Sequential(Block(), nn.Conv2d(4, 2, 3), nn.GroupNorm(1, 2), nn.SiLU()), strict=True)
    for model in models:
        parallel = nn.parallel.DistributedDataParallel(model)
        torch.manual_seed(rank)
        for _ in range(4):
            model.zero_grad()
            parallel(image()).square().mean().backward()
            for weight in model.parameters():
                weight.data -= 0.1 * weight.grad
    assert_close(models[1].state_dict(), models[0].state_dict())
    ours = nn.utils.parameters_to_vector(models[1].parameters()).detach()
    both = [torch.empty_like(ours) for _ in range(2)]
    dist.all_gather(both, ours)
    assert torch.equal(*both)
    dist.destroy_process_group()


def test_distributed_data_parallel(tmp_path):
    torch.multiprocessing.spawn(_train, (tmp_path / "store",), nprocs=2)
