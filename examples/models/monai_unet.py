"""MONAI's 3D UNet of five levels with residual units, with random weights. Needs `pip install monai`."""

import torch

# MONAI 1.6 uses this decorator on import, and the newest PyTorch no longer has it.
vars(torch.jit).setdefault("interface", lambda kind: kind)


def Model() -> torch.nn.Module:
    from monai.networks.nets import UNet

    return UNet(3, 1, 2, channels=(16, 32, 64, 128, 256), strides=(2, 2, 2, 2), num_res_units=2).eval()


def get_init_inputs() -> list[object]:
    return []


def get_inputs() -> list[torch.Tensor]:
    return [torch.randn(1, 1, 96, 96, 96)]
