"""Trains a small U-Net to find discs among squares in noisy images, which it generates.

python examples/train_unet.py            # on convfuse
python examples/train_unet.py --stock    # in PyTorch alone, with the same losses but for rounding
"""

import argparse
import time
from collections.abc import Iterator

import convfuse
import torch
import torch.nn.functional as F
from torch import Tensor, nn


def stage(inputs: int, outputs: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for channels in (inputs, outputs):
        layers += [nn.Conv2d(channels, outputs, 3, padding=1, bias=False), nn.BatchNorm2d(outputs), nn.SiLU()]
    return nn.Sequential(*layers)


class UNet(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.down = nn.ModuleList([stage(1, width), stage(width, 2 * width)])
        self.bottom = nn.Sequential(stage(2 * width, 4 * width), nn.Dropout2d(0.1))
        self.up = nn.ModuleList([stage(6 * width, 2 * width), stage(3 * width, width)])
        self.head = nn.Conv2d(width, 1, 1)

    def forward(self, x: Tensor) -> Tensor:
        skips = []
        for down in self.down:
            skips.append(down(x))
            x = F.max_pool2d(skips[-1], 2)
        x = self.bottom(x)
        for up in self.up:
            x = up(torch.cat([F.interpolate(x, scale_factor=2), skips.pop()], 1))
        logits: Tensor = self.head(x)
        return logits


def pictures(batch: int, size: int) -> tuple[Tensor, Tensor]:
    """Images with a disc and a square each, and the masks of the discs."""
    places = torch.stack(torch.meshgrid(*[torch.linspace(0, 1, size)] * 2, indexing="ij"))
    offsets = places - torch.rand(2, batch, 2, 1, 1)
    radii = 0.1 + 0.15 * torch.rand(2, batch, 1, 1, 1)
    discs = offsets[0].norm(dim=1, keepdim=True) < radii[0]
    squares = offsets[1].abs().amax(dim=1, keepdim=True) < radii[1]
    return (discs | squares) + 0.3 * torch.randn(batch, 1, size, size), discs.float()


def losses(*, stock: bool, steps: int, batch: int = 8, size: int = 64, width: int = 16) -> Iterator[float]:
    torch.manual_seed(0)
    model = UNet(width)
    if not stock:
        convfuse.optimize(model)  # the only line that differs
    optimizer = torch.optim.AdamW(model.parameters(), lr=3e-3, fused=True)
    for _ in range(steps):
        images, masks = pictures(batch, size)
        loss = F.binary_cross_entropy_with_logits(model(images), masks)
        optimizer.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        optimizer.step()
        yield loss.item()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--stock", action="store_true", help="do not use convfuse")
    parser.add_argument("--steps", type=int, default=200)
    options = parser.parse_args()
    start = time.perf_counter()
    for step, loss in enumerate(losses(stock=options.stock, steps=options.steps), 1):
        if step % 20 == 0 or step == options.steps:
            print(f"step {step:4}  loss {loss:.4f}  {time.perf_counter() - start:6.1f} s")


if __name__ == "__main__":
    main()
