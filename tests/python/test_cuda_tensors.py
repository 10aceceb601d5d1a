"""The PyTorch side of the CUDA back end, on a GPU. tests/cuda/test_contest.py has it on a pretended one."""

import convfuse
import pytest
import torch
import torch.nn.functional as F
from models import Block, assert_close, convolves_in_pytorch, image, pair


@pytest.fixture
def tf32(monkeypatch):
    return lambda allowed: monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", allowed)


@pytest.mark.gpu
def test_the_tf32_switch_is_followed_from_call_to_call(tf32):
    x, weight = image(2, 64, 32, 32).cuda(), image(64, 64, 3, 3).cuda() / 24
    exact, results = F.conv2d(x.double(), weight.double()), []
    for allowed, bound in ((True, 4e-3), (False, 1e-4), (True, 4e-3)):
        tf32(allowed)
        results.append(convfuse.functional.conv2d(x, weight, strict=True))
        assert_close(results[-1], exact, bound)
    assert torch.equal(results[0], results[2]) and not torch.equal(results[0], results[1])


@pytest.mark.gpu
@pytest.mark.parametrize("frozen", [False, True])
@torch.no_grad()
def test_a_side_stream_and_a_captured_graph(frozen, tf32):
    tf32(False)
    stock, fast = pair(Block().cuda().eval(), frozen=frozen, strict=True)
    x, stream, graph = image().cuda(), torch.cuda.Stream(), torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        torch.cuda._sleep(10_000_000)
        result = fast(x.neg_())
    stream.synchronize()
    assert_close(result, stock(x))
    with torch.cuda.graph(graph):
        result = fast(x)
    x.normal_()
    graph.replay()
    assert_close(result, stock(x))


@pytest.mark.gpu
def test_gradients_host_scalars_and_mixed_devices(tf32):
    tf32(False)
    models, x = pair(Block().cuda().eval(), strict=True), image().cuda().requires_grad_()
    for model in models:
        model.scale = torch.tensor(0.25)
    assert_close(*(torch.autograd.grad(model(x).square().sum(), [x, *model.parameters()]) for model in models), 1e-3)
    assert not convolves_in_pytorch(lambda: models[1](x))
    with pytest.raises(ValueError, match="weight is on cuda:0, but must be on the input's device"):
        models[1](x.cpu())
