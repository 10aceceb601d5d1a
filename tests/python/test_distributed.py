"""Training in two real processes, which meet in a file and talk over the loopback interface."""

import os

import torch
import torch.distributed as dist
from models import Block, assert_close, image, pair
from test_training import flat, net, regions
from torch import nn


def _replicated(rank):
    def forward(m, x):
        return m.other(m.norm(m.conv(x)).relu()).tanh() * m.gain

    torch.manual_seed(0)
    found = []
    for model in pair(net(forward), strict=True):
        parallel = nn.parallel.DistributedDataParallel(model, find_unused_parameters=True, gradient_as_bucket_view=True)
        optimizer = torch.optim.SGD(parallel.parameters(), 0.1)
        torch.manual_seed(1 + rank)
        for _ in range(3):
            optimizer.zero_grad()
            with parallel.no_sync():
                parallel(image()).square().mean().backward()
            (result := parallel(image())).square().mean().backward()
            optimizer.step()
        found.append([flat(model.parameters()), *model.buffers()])
    assert regions(result) == 1
    assert_close(found[1], found[0], 1e-3)
    dist.broadcast(theirs := found[1][0].detach().clone(), 0)
    assert torch.equal(theirs, found[1][0])


def _sharded(rank):
    from torch.distributed.fsdp import fully_shard

    mesh = dist.device_mesh.init_device_mesh("cpu", (2,))
    torch.manual_seed(0)
    found = []
    for model in pair(nn.Sequential(Block(), nn.Conv2d(4, 4, 3), nn.GroupNorm(2, 4), nn.SiLU()), strict=True):
        for part in (model[0], model):
            fully_shard(part, mesh=mesh)
        optimizer = torch.optim.SGD(model.parameters(), 0.1)
        torch.manual_seed(1 + rank)
        for _ in range(3):
            optimizer.zero_grad()
            (result := model(image())).square().mean().backward()
            optimizer.step()
        found.append(flat(each.to_local() for each in model.parameters()))
    assert regions(result) == 2
    assert_close(found[1], found[0], 1e-3)


def _train(rank, store):
    torch.set_num_threads(1)
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    dist.init_process_group("gloo", init_method=f"file://{store}", rank=rank, world_size=2)
    _replicated(rank)
    _sharded(rank)
    dist.destroy_process_group()


def test_replicated_and_sharded_data_parallel(tmp_path):
    torch.multiprocessing.spawn(_train, (tmp_path / "store",), nprocs=2)
