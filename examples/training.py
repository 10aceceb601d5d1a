"""Two other ways to train, for `convfuse bench examples/training.py --train`. One needs `pip install torchvision`."""

import torch
from torch import Tensor, nn

Built = tuple[nn.Module, list[tuple[int, ...]]]


class FixedNorms(nn.Sequential):
    """Its BatchNorms keep their running averages, as is usual in fine-tuning."""

    def train(self, mode: bool = True) -> "FixedNorms":
        super().train(mode)
        for module in self.modules():
            if isinstance(module, nn.BatchNorm2d):
                module.eval()
        return self


def fine_tuning() -> Built:
    import torchvision

    return FixedNorms(torchvision.models.mobilenet_v3_large()), [(4, 3, 224, 224)]


class GradientPenalty(nn.Module):
    """That of WGAN-GP, on DCGAN's critic. Its backward pass takes second derivatives."""

    def __init__(self) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for inputs, outputs in (3, 64), (64, 128), (128, 256), (256, 512):
            layers += [nn.Conv2d(inputs, outputs, 4, 2, 1), nn.LeakyReLU(0.2)]
        self.critic = nn.Sequential(*layers, nn.Conv2d(512, 1, 4))

    def forward(self, images: Tensor) -> Tensor:
        with torch.enable_grad():
            images = images.detach().requires_grad_()
            scores = self.critic(images)
            (slopes,) = torch.autograd.grad(scores.sum(), images, create_graph=True)
        penalty: Tensor = (slopes.flatten(1).norm(dim=1) - 1).square() + scores.flatten()
        return penalty


MODELS = {"mobilenet_v3_fine_tuning": fine_tuning, "gradient_penalty": lambda: (GradientPenalty(), [(16, 3, 64, 64)])}
