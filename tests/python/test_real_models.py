"""The models of examples/models give their stock output. Each is skipped without its library."""

import importlib.util
import runpy

import convfuse
import pytest
import torch
from models import assert_close, convolves_in_pytorch


@pytest.mark.parametrize(
    ("name", "library", "crop", "convolutions", "fused"),
    [
        ("resnet18", "timm", 224, 20, 20),
        ("resnet50", "timm", 224, 53, 53),
        ("monai_unet", "monai", 32, 23, 23),
        ("monai_segresnet", "monai", 32, 32, 31),
        ("autoencoder_kl", "diffusers", 32, 64, 56),
        ("whisper_encoder", "transformers", 3000, 2, 0),  # a decorator keeps its forward pass from being traced
    ],
)
@torch.no_grad()
def test_model(root, name, library, crop, convolutions, fused):
    if importlib.util.find_spec(library) is None:
        pytest.skip(f"needs {library}")
    problem = runpy.run_path(str(root / "examples" / "models" / f"{name}.py"))
    model, (x,) = problem["Model"](), problem["get_inputs"]()
    x = x[(slice(1), slice(None), *[slice(crop)] * (x.dim() - 2))].contiguous()
    expected = model(x)
    convfuse.optimize(model, strict=True)
    assert type(model(x)) is type(expected)
    assert_close(model(x), expected, 2e-4)
    assert not convolves_in_pytorch(lambda: model(x))
    rows = convfuse.explain(model, x).rows
    assert sum(row.kernel != "pytorch" for row in rows) == convolutions
    assert sum(bool(row.fused) for row in rows) == fused
