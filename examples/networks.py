"""Ten whole networks with random weights, for `convfuse bench`.

Needs `pip install timm torchvision transformers diffusers segmentation-models-pytorch`. Each is imported only by the
networks that come from it.
"""

import functools

import torch
from torch import Tensor, nn

Built = tuple[nn.Module, list[tuple[int, ...]]]


@torch.no_grad()
def settled(model: nn.Module, shape: tuple[int, ...]) -> Built:
    """In eval mode, with BatchNorm statistics that suit the weights. Without them, deep values vanish or explode."""
    norms = [module for module in model.eval().modules() if isinstance(module, nn.BatchNorm2d)]
    for norm in norms:
        nn.init.uniform_(norm.weight, 0.4, 0.8)
        nn.init.uniform_(norm.bias, 0.2, 0.6)
        norm.reset_running_stats()
        norm.train().momentum = None
    if norms:
        model(torch.randn(max(shape[0], 2), *shape[1:]))
    for norm in norms:
        norm.running_var += 0.01
    return model.eval(), [shape]


def resnet18() -> Built:
    import timm

    return settled(timm.create_model("resnet18"), (1, 3, 224, 224))


def classifier(name: str) -> Built:
    from torchvision.models import get_model

    return settled(get_model(name), (1, 3, 224, 224))


def unet() -> Built:
    from segmentation_models_pytorch import Unet

    return settled(Unet(encoder_name="resnet34", encoder_weights=None, classes=2), (1, 3, 256, 256))


class Level(nn.Module):
    """One resolution of a 3D U-Net in nnU-Net's manner, with the coarser ones inside it."""

    def __init__(self, inputs: int, widths: list[int], stride: int) -> None:
        super().__init__()
        width, *deeper = widths
        self.encode = self.twice(inputs, width, stride)
        self.inner = self.decode = None
        if deeper:
            self.inner = nn.Sequential(Level(width, deeper, 2), nn.ConvTranspose3d(deeper[0], width, 2, stride=2))
            self.decode = self.twice(2 * width, width, 1)

    @staticmethod
    def twice(inputs: int, width: int, stride: int) -> nn.Sequential:
        layers = nn.Sequential()
        for channels, step in ((inputs, stride), (width, 1)):
            layers.append(nn.Conv3d(channels, width, 3, stride=step, padding=1))
            layers.extend([nn.InstanceNorm3d(width, affine=True), nn.LeakyReLU(inplace=True)])
        return layers

    def forward(self, x: Tensor) -> Tensor:
        skip = self.encode(x)
        return skip if self.inner is None else self.decode(torch.cat([self.inner(skip), skip], dim=1))


def unet3d() -> Built:
    return settled(nn.Sequential(Level(1, [16, 32, 64], 1), nn.Conv3d(16, 3, 1)), (1, 1, 48, 48, 48))


def vae_decoder() -> Built:
    """What `AutoencoderKL.decode` runs, at half of Stable Diffusion's width."""
    from diffusers import AutoencoderKL

    vae = AutoencoderKL(
        down_block_types=["DownEncoderBlock2D"] * 4,
        up_block_types=["UpDecoderBlock2D"] * 4,
        block_out_channels=[64, 128, 256, 256],
    )
    return settled(nn.Sequential(vae.post_quant_conv, vae.decoder), (1, 4, 16, 16))


def hifigan() -> Built:
    import transformers

    vocoder = transformers.SpeechT5HifiGan(transformers.SpeechT5HifiGanConfig(normalize_before=False))
    # The library's initial weights are so small that the output would be zero.
    vocoder.apply(lambda module: getattr(module, "reset_parameters", lambda: None)())
    return settled(vocoder, (1, 48, 80))


def dcgan_generator() -> Built:
    model, channels = nn.Sequential(), 100
    for width in (512, 256, 128, 64, 3):
        stride, padding = (2, 1) if len(model) else (1, 0)
        model.append(nn.ConvTranspose2d(channels, width, 4, stride, padding, bias=False))
        model.extend([nn.Tanh()] if width == 3 else [nn.BatchNorm2d(width), nn.ReLU(inplace=True)])
        channels = width
    return settled(model, (16, 100, 1, 1))


CLASSIFIERS = ("resnet50", "mobilenet_v2", "efficientnet_b0", "densenet121")
MODELS = {
    "resnet18": resnet18,
    **{name: functools.partial(classifier, name) for name in CLASSIFIERS},
    **{build.__name__: build for build in (unet, unet3d, vae_decoder, hifigan, dcgan_generator)},
}
