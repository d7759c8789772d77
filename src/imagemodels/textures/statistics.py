"""Textures and styles described by Gram matrices of features."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from imagemodels.progress import steps_of
from imagemodels.textures.fourier import spectrum_projection

# From an image, or a batch, to maps of shape (..., channels, H, W).
Features = Callable[[Tensor], list[Tensor]]


class RandomFilters(nn.Module):
    """Rectified responses to ``count`` random circular filters of each
    size, at the image's resolution and at ``scales - 1`` coarser ones."""

    def __init__(
        self,
        sizes: Sequence[int] = (3, 5, 7, 11),
        count: int = 32,
        scales: int = 1,
        channels: int = 1,
    ) -> None:
        super().__init__()
        if not all(n % 2 for n in sizes):
            raise ValueError(f"sizes must be odd, not {sizes}")
        self.scales, self.channels = scales, channels
        self.banks = nn.ModuleList(
            nn.Conv2d(channels, count, n, 1, n // 2, padding_mode="circular")
            for n in sizes
        ).requires_grad_(False)

    def forward(self, x: Tensor) -> list[Tensor]:
        x, maps = x[None] if x.ndim == 2 else x, []
        if x.shape[-3] != self.channels:
            raise ValueError(
                f"these filters take {self.channels} channel(s); for this "
                f"image, make them with channels={x.shape[-3]}"
            )
        for scale in range(self.scales):
            x = F.avg_pool2d(x, 2) if scale else x
            maps += [_convolve(x, bank).relu() for bank in self.banks]
        return maps


def _convolve(x: Tensor, bank: Any) -> Tensor:
    """``bank(x)`` as a product of matrices, which for so few input
    channels is much the faster to differentiate."""
    padded = F.pad(x, 2 * bank.padding, "circular")
    patches = F.unfold(padded, bank.kernel_size)
    maps = (bank.weight.to(x).flatten(1) @ patches).add_(
        bank.bias.to(x)[:, None]
    )
    return maps.unflatten(-1, x.shape[-2:])


def gram(maps: Tensor) -> Tensor:
    """The products of all pairs of channels, averaged over positions."""
    columns = maps.flatten(-2)
    return columns @ columns.mT / columns.shape[-1]


def gram_loss(
    u: Tensor, features: Features, relative: bool = False
) -> Callable[[list[Tensor]], Tensor]:
    """The function from an image's features to their Gram loss. Layers
    weigh 1 or, if ``relative``, one over their target's squared norm."""
    targets = [gram(maps).detach() for maps in features(u)]
    weights = [1 / G.square().sum() if relative else 1 for G in targets]

    def loss(layers: list[Tensor]) -> Tensor:
        terms = zip(weights, layers, targets, strict=True)
        errors = [w * (gram(maps) - G).square().sum() for w, maps, G in terms]
        return torch.stack(errors).sum()

    return loss


def synthesise(
    u: Tensor,
    features: Features,
    beta: float = 0.0,
    steps: int = 150,
    relative: bool = False,
) -> Tensor:
    """From noise, descend the Gram loss plus ``beta`` times the mean
    squared distance to the images that have the spectrum of ``u``."""
    statistics = gram_loss(u, features, relative)

    def loss(x: Tensor) -> Tensor:
        nearest = spectrum_projection(x.detach(), u)
        return statistics(features(x)) + beta * (x - nearest).square().mean()

    mean = u.mean((-2, -1), keepdim=True)
    return descend(loss, mean + u.std() / 2 * torch.randn_like(u), steps)


def transfer_style(
    content: Tensor,
    style: Tensor,
    features: Features,
    weight: float = 1.0,
    layer: int = -1,
    steps: int = 200,
) -> Tensor:
    """From ``content``, descend the relative Gram loss to ``style`` plus
    ``weight`` times the relative squared change of the features at index
    ``layer``. The two images may differ in size."""
    statistics = gram_loss(style, features, relative=True)
    wanted = features(content)[layer].detach()

    def loss(x: Tensor) -> Tensor:
        layers = features(x)
        change = (
            layers[layer] - wanted
        ).square().sum() / wanted.square().sum()
        return statistics(layers) + weight * change

    return descend(loss, content, steps)


def descend(
    loss: Callable[[Tensor], Tensor], start: Tensor, steps: int
) -> Tensor:
    """Lower ``loss(x)`` from ``start`` by L-BFGS, and return the image."""
    x = start.detach().clone(memory_format=torch.contiguous_format)
    optimiser = torch.optim.LBFGS(
        [x.requires_grad_()],
        max_eval=100,
        history_size=20,
        tolerance_grad=0,
        tolerance_change=0,
        line_search_fn="strong_wolfe",
    )

    def closure() -> Tensor:
        optimiser.zero_grad()
        # L-BFGS ignores curvature below a fixed level; stay well above it.
        value = x.numel() * loss(x)
        value.backward()
        return value.detach()

    for tens in steps_of("synthesis, by tens of steps", (steps + 9) // 10):
        optimiser.param_groups[0]["max_iter"] = min(10, steps - 10 * tens)
        optimiser.step(closure)
    return x.detach()
