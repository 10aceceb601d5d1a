"""timm's pretrained ResNet-18, as a problem file for `convfuse bench`. Needs `pip install timm`."""

import timm
import torch


def Model() -> torch.nn.Module:
    return timm.create_model("resnet18.a1_in1k", pretrained=True).eval()


def get_init_inputs() -> list[object]:
    return []


def get_inputs() -> list[torch.Tensor]:
    return [torch.randn(8, 3, 224, 224)]
