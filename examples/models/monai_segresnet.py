"""MONAI's SegResNet for four MRI channels, with random weights. Needs `pip install monai`."""

import torch
from monai.networks.nets import SegResNet


def Model() -> torch.nn.Module:
    return SegResNet(spatial_dims=3, init_filters=16, in_channels=4, out_channels=3).eval()


def get_init_inputs() -> list[object]:
    return []


def get_inputs() -> list[torch.Tensor]:
    return [torch.randn(1, 4, 64, 64, 64)]
