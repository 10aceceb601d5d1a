"""diffusers' AutoencoderKL at Stable Diffusion's size, with random weights. Needs `pip install diffusers`."""

import torch
from diffusers import AutoencoderKL


def Model() -> torch.nn.Module:
    return AutoencoderKL(
        down_block_types=("DownEncoderBlock2D",) * 4,
        up_block_types=("UpDecoderBlock2D",) * 4,
        block_out_channels=(128, 256, 512, 512),
        layers_per_block=2,
    ).eval()


def get_init_inputs() -> list[object]:
    return []


def get_inputs() -> list[torch.Tensor]:
    return [torch.randn(1, 3, 128, 128)]
