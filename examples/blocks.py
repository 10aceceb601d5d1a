"""Blocks of real networks whose convolutions have pools, norms, gates and joins around them, for `convfuse bench`."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn


def conv_bn(inputs: int, outputs: int, kernel: int, *after: nn.Module, stride: int = 1, groups: int = 1) -> nn.Module:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), *after)


def bn_conv(inputs: int, outputs: int, kernel: int) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, bias=False)
    return nn.Sequential(nn.BatchNorm2d(inputs), nn.ReLU(inplace=True), conv)


class Residual(nn.Sequential):
    def forward(self, x: Tensor) -> Tensor:
        return x + super().forward(x)


class DenseLayer(nn.Sequential):
    """DenseNet."""

    def __init__(self, inputs: int) -> None:
        super().__init__(bn_conv(inputs, 128, 1), bn_conv(128, 32, 3))

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([x, super().forward(x)], 1)


class UpAndJoin(nn.Module):
    """A U-Net's decoder."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.up, self.mix = nn.ConvTranspose2d(2 * width, width, 2, 2), conv_bn(2 * width, width, 3, nn.ReLU())

    def forward(self, coarse: Tensor, fine: Tensor) -> Tensor:
        return self.mix(torch.cat((fine, self.up(coarse)), 1))


class TimedResidual(nn.Module):
    """Diffusion models."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = (
            nn.Sequential(nn.GroupNorm(32, width), nn.SiLU(), nn.Conv2d(width, width, 3, padding=1)) for _ in range(2)
        )

    def forward(self, x: Tensor, embedding: Tensor) -> Tensor:
        return x + self.second(self.first(x) + embedding[..., None, None])


class Excite(nn.Sequential):
    def __init__(self, width: int, narrow: int) -> None:
        squeeze, expand = nn.Conv2d(width, narrow, 1), nn.Conv2d(narrow, width, 1)
        super().__init__(nn.AdaptiveAvgPool2d(1), squeeze, nn.SiLU(), expand, nn.Sigmoid())

    def forward(self, x: Tensor) -> Tensor:
        return x * super().forward(x)


class CrossStage(nn.Module):
    """YOLO: half of the channels pass by the bottleneck."""

    def __init__(self, half: int) -> None:
        super().__init__()
        self.enter, self.leave = conv_bn(2 * half, 2 * half, 1, nn.SiLU()), conv_bn(3 * half, 2 * half, 1, nn.SiLU())
        self.bottleneck = Residual(*(conv_bn(half, half, 3, nn.SiLU()) for _ in range(2)))

    def forward(self, x: Tensor) -> Tensor:
        passing, worked = self.enter(x).chunk(2, 1)
        return self.leave(torch.cat((passing, worked, self.bottleneck(worked)), 1))


class Snake(nn.Module):
    """Audio codecs."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.frequency = nn.Parameter(torch.empty(width, 1).uniform_(0.5, 1.5))

    def forward(self, x: Tensor) -> Tensor:
        return x + torch.sin(self.frequency * x) ** 2 / self.frequency


class CausalGate(nn.Conv1d):
    """WaveNet."""

    def __init__(self, width: int, dilation: int) -> None:
        super().__init__(width, 2 * width, 2, padding=dilation, dilation=dilation)

    def forward(self, x: Tensor) -> Tensor:
        signal, gate = super().forward(x)[:, :, : -self.dilation[0]].chunk(2, 1)
        return signal.tanh() * gate.sigmoid()


class ChannelRms(nn.Module):
    """Video autoencoders."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.root, self.gain = width**0.5, nn.Parameter(torch.empty(width, 1, 1, 1).uniform_(0.5, 1.5))

    def forward(self, x: Tensor) -> Tensor:
        return F.normalize(x, dim=1) * self.root * self.gain


class PixelNorm(nn.LayerNorm):
    """ConvNeXt."""

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.permute(0, 2, 3, 1))


def same(inputs: int, outputs: int) -> nn.Module:
    return nn.Conv2d(inputs, outputs, 3, padding=1)


BLOCKS = {
    "resnet_stem": (conv_bn(3, 64, 7, nn.ReLU(), nn.MaxPool2d(3, 2, 1), stride=2), (8, 3, 224, 224)),
    "vgg_stage": (nn.Sequential(same(3, 64), nn.ReLU(), same(64, 64), nn.ReLU(), nn.MaxPool2d(2)), (4, 3, 224, 224)),
    "dense_block": (
        nn.Sequential(*map(DenseLayer, range(64, 192, 32)), bn_conv(192, 96, 1), nn.AvgPool2d(2)),
        (8, 64, 56, 56),
    ),
    "unet_up": (UpAndJoin(32), (2, 64, 128, 128), (2, 32, 256, 256)),
    "upsample_conv": (nn.Sequential(nn.Upsample(scale_factor=2), same(64, 64), nn.LeakyReLU(0.2)), (2, 64, 128, 128)),
    "diffusion_resblock": (TimedResidual(128), (1, 128, 192, 192), (1, 128)),
    "squeeze_excite": (
        Residual(
            conv_bn(24, 144, 1, nn.SiLU()),
            conv_bn(144, 144, 3, nn.SiLU(), Excite(144, 6), groups=144),
            conv_bn(144, 24, 1),
        ),
        (8, 24, 56, 56),
    ),
    "split_and_join": (CrossStage(16), (4, 32, 160, 160)),
    "vocoder_resblock": (
        Residual(*(part for d in (3, 1) for part in (nn.LeakyReLU(0.1), nn.Conv1d(32, 32, 3, 1, d, d)))),
        (2, 32, 131072),
    ),
    "snake_unit": (Residual(Snake(96), nn.Conv1d(96, 96, 7, 1, 9, 3), Snake(96), nn.Conv1d(96, 96, 1)), (1, 96, 65536)),
    "reflecting_codec": (
        Residual(nn.ELU(), nn.ReflectionPad1d((2, 0)), nn.Conv1d(32, 16, 3), nn.ELU(), nn.Conv1d(16, 32, 1)),
        (2, 32, 120000),
    ),
    "gated_causal": (Residual(CausalGate(64, 8), nn.Conv1d(64, 64, 1)), (4, 64, 16000)),
    "video_rms_norm": (
        Residual(ChannelRms(96), nn.SiLU(), nn.ZeroPad3d((1, 1, 1, 1, 2, 0)), nn.Conv3d(96, 96, 3)),
        (1, 96, 4, 64, 64),
    ),
    "pixel_shuffle": (nn.Sequential(same(32, 128), nn.PixelShuffle(2), nn.PReLU(32)), (2, 32, 160, 160)),
    "segmentation_head": (nn.Sequential(nn.Conv3d(32, 14, 1), nn.Softmax(1)), (1, 32, 64, 96, 96)),
    "channel_layer_norm": (nn.Sequential(nn.Conv2d(96, 96, 7, padding=3, groups=96), PixelNorm(96)), (8, 96, 56, 56)),
}
MODELS = {name: lambda block=block: (block[0].eval(), block[1:]) for name, block in BLOCKS.items()}
