"""MONAI's SegResNet for four MRI channels, with random weights. Needs `pip install monai`."""

import torch

# MONAI 1.6 uses this decorator on import, and the newest PyTorch no longer has it.
vars(torch.jit).setdefault("interface", lambda kind: kind)


def Model() -> torch.nn.Module:
    from monai.networks.nets import SegResNet

    return SegResNet(spatial_dims=3, init_filters=16, in_channels=4, out_channels=3).eval()


def get_init_inputs() -> list[object]:
    return []


def get_inputs() -> list[torch.Tensor]:
    return [torch.randn(1, 4, 64, 64, 64)]
