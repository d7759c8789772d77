"""Textures and styles described by Gram matrices of features."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from imagemodels.inputs import ARRAY, FINITE, PLANES, UNIT_IMAGE, checked
from imagemodels.progress import steps_of
from imagemodels.strips import strips
from imagemodels.textures.fourier import spectrum_projection
from imagemodels.textures.memory import empty, joined, reusing_memory
from imagemodels.textures.responses import responses

# From an image, or a batch, to maps of shape (..., channels, H, W).
Features = Callable[[Tensor], list[Tensor]]

_MOST_VALUES = 2**29  # in the maps of RandomFilters: 2 GB in float32


class RandomFilters(nn.Module):
    """Rectified responses to ``count`` random circular filters of each
    size, at the image's resolution and at ``scales - 1`` coarser ones.

    On a CPU the maps may hold 2²⁹ values in all, which is an image of four
    megapixels with the default filters.

    Args:
        sizes: The sides of the filters, as odd numbers of pixels, such as
            ``(3, 5, 7, 11)``.
        count: The number of filters of each size, typically 16 to 128.
        scales: The number of resolutions, each half of the one before,
            typically 1 to 3.
        channels: 1 for grey images, or 3 for colour.
    """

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
        self.banks: Any = nn.ModuleList(
            nn.Conv2d(channels, count, n, 1, n // 2, padding_mode="circular")
            for n in sizes
        ).requires_grad_(False)

    @checked(x=PLANES)
    def forward(self, x: Tensor) -> list[Tensor]:
        """One stack of maps ``(..., count, h, w)`` for each scale and size.

        Args:
            x: An image ``(H, W)`` or ``(channels, H, W)``, or a batch
                ``(N, channels, H, W)``, in [0, 1].
        """
        x, maps = x[None] if x.ndim == 2 else x, []
        if x.shape[-3] != self.channels:
            raise ValueError(
                f"these filters take {self.channels} channel(s); for this "
                f"image, make them with channels={x.shape[-3]}"
            )
        pixels = x.numel() // self.channels
        most = _MOST_VALUES // sum(bank.out_channels for bank in self.banks)
        if x.is_cpu and pixels > most:
            raise ValueError(
                f"these filters take at most {most:,} pixels, not {pixels:,}, "
                "because their maps would need more than 2 GB. Crop or "
                "shrink the image, or use fewer filters."
            )
        for scale in range(self.scales):
            x = F.avg_pool2d(x, 2) if scale else x
            maps += [responses(x, bank) for bank in self.banks]
        return maps


@checked("widen", maps=ARRAY)
def gram(maps: Tensor) -> Tensor:
    """The products of all pairs of channels, averaged over positions.

    Args:
        maps: Feature maps ``(..., C, H, W)``.

    Returns:
        Matrices ``(..., C, C)``.
    """
    columns = maps.flatten(-2)
    return columns @ columns.mT / columns.shape[-1]


class _Gram(torch.autograd.Function):
    """:func:`gram`, differentiated with one product of matrices. Autograd
    would compute two and add them, and each is as large as the maps."""

    generate_vmap_rule = True

    @staticmethod
    def forward(maps: Tensor) -> Tensor:
        return gram(maps)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Tensor], output: Tensor) -> None:
        ctx.save_for_backward(*inputs)
        ctx.save_for_forward(*inputs)

    @staticmethod
    def backward(ctx: Any, slope: Tensor) -> Tensor:
        (maps,) = ctx.saved_tensors
        mixing = (slope + slope.mT) / maps.shape[-2:].numel()
        parts = (
            (mixing @ part.flatten(-2).to(slope).conj()).view(part.shape)
            for part in (strips(maps, 0, 2**18) if maps.is_cpu else [maps])
        )
        return joined(parts, maps.shape[-2])

    @staticmethod
    def jvp(ctx: Any, change: Tensor) -> Tensor:
        change = change.to(torch.promote_types(change.dtype, torch.float32))
        columns = ctx.saved_tensors[0].flatten(-2).to(change)
        product = change.flatten(-2) @ columns.mT / columns.shape[-1]
        return product + product.mT


@checked("widen", u=UNIT_IMAGE)
def gram_loss(
    u: Tensor, features: Features, relative: bool = False
) -> Callable[[list[Tensor]], Tensor]:
    """The function from an image's features to their Gram loss. Layers
    weigh 1 or, if ``relative``, one over their target's squared norm.

    Args:
        u: The exemplar, ``(H, W)`` or ``(3, H, W)``, in [0, 1].
        features: A function from an image to a list of feature maps, such
            as :class:`RandomFilters` or a VGG network.
        relative: Whether to divide each layer's term by the squared norm of
            its target. This suits layers of very different scales, as in VGG.

    Returns:
        A function to call as ``loss(features(x))``.
    """
    targets = [gram(maps).detach() for maps in features(u)]
    weights = [1 / G.square().sum() if relative else 1 for G in targets]

    def loss(layers: list[Tensor]) -> Tensor:
        terms = zip(weights, map(_Gram.apply, layers), targets, strict=True)
        errors = [w * (G - target).square().sum() for w, G, target in terms]
        return torch.stack(errors).sum()

    return loss


@checked(G=FINITE)
def whitening_matrix(G: Tensor, floor: float = 0.0) -> Tensor:
    """The symmetric matrix ``W = (G + εI)^(-1/2)``, where ``ε`` is ``floor``
    times the mean eigenvalue. With no floor, ``W G W`` is the identity.

    Args:
        G: Gram or covariance matrices ``(..., C, C)``.
        floor: Directions with less than this share of the mean eigenvalue
            are not amplified further. It must be positive if ``G`` is
            singular, and is typically 0.01 to 1.
    """
    values, vectors = torch.linalg.eigh(G)
    values = values + floor * values.mean(-1, keepdim=True)
    if (values <= torch.finfo(G.dtype).eps * values[..., -1:]).any():
        raise ValueError("the matrix is singular; give a larger floor")
    return (vectors * values[..., None, :].rsqrt()) @ vectors.mT


@checked(u=UNIT_IMAGE)
def whitened(u: Tensor, features: Features, floor: float = 0.01) -> Features:
    """``features``, with the channels of each layer mixed so that the Gram
    matrices of ``u`` become nearly the identity.

    Args:
        u: The exemplar, ``(H, W)`` or ``(3, H, W)``, in [0, 1].
        features: A function from an image to a list of feature maps, such
            as :class:`RandomFilters` or a VGG network.
        floor: As in :func:`whitening_matrix`.

    Returns:
        A function to use in place of ``features``.
    """
    matrices = [
        whitening_matrix(gram(maps).detach(), floor) for maps in features(u)
    ]

    def mixed(x: Tensor) -> list[Tensor]:
        layers = zip(matrices, features(x), strict=True)
        return [(W @ m.flatten(-2)).view(m.shape) for W, m in layers]

    return mixed


@checked(u=UNIT_IMAGE)
def synthesise(
    u: Tensor,
    features: Features,
    beta: float = 0.0,
    steps: int = 150,
    relative: bool = False,
) -> Tensor:
    """From noise, descend the Gram loss plus ``beta`` times the mean
    squared distance to the images that have the spectrum of ``u``.

    Args:
        u: The exemplar, ``(H, W)`` or ``(3, H, W)``, in [0, 1].
        features: A function from an image to a list of feature maps, such
            as :class:`RandomFilters` or a VGG network.
        beta: The weight of the spectrum term, with no unit. 0 leaves it
            out. From 0.1 to 100, depending on the features, it restores
            the order of a regular texture.
        steps: The number of L-BFGS steps, typically 100 to 500.
        relative: Whether to divide each layer's term by the squared norm of
            its target. This suits layers of very different scales, as in VGG.

    Returns:
        A new texture with the shape of ``u``. It is not clipped.
    """
    statistics = gram_loss(u, features, relative)

    def loss(x: Tensor) -> Tensor:
        nearest = spectrum_projection(x.detach(), u)
        return statistics(features(x)) + beta * (x - nearest).square().mean()

    mean = u.mean((-2, -1), keepdim=True)
    return descend(loss, mean + u.std() / 2 * torch.randn_like(u), steps)


@checked(content=UNIT_IMAGE, style=UNIT_IMAGE)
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
    ``layer``. The two images may differ in size.

    Args:
        content: The image whose layout is kept, ``(H, W)`` or ``(3, H, W)``,
            in [0, 1].
        style: The image whose texture is taken, with the same channels.
        features: A function from an image to a list of feature maps, such
            as :class:`RandomFilters` or a VGG network.
        weight: The weight of the content term, with no unit, such as 1. A
            larger value keeps the result nearer to ``content``.
        layer: The index, in that list, of the maps that describe the
            content. -1 is the last, and so the deepest.
        steps: The number of L-BFGS steps, typically 100 to 500.
    """
    statistics = gram_loss(style, features, relative=True)
    wanted = features(content)[layer].detach()
    energy = _energy(wanted)

    def loss(x: Tensor) -> Tensor:
        layers = features(x)
        change = empty(wanted, wanted.shape).copy_(layers[layer]).sub_(wanted)
        return statistics(layers) + weight * _energy(change) / energy

    return descend(loss, content, steps)


def _energy(maps: Tensor) -> Tensor:
    """The sum of the mean squares of the channels, which are 1×1 Gram
    matrices. This form needs no temporary copy of the maps."""
    return _Gram.apply(maps.unsqueeze(-3)).sum()


@checked(start=FINITE)
def descend(
    loss: Callable[[Tensor], Tensor], start: Tensor, steps: int
) -> Tensor:
    """Lower ``loss(x)`` from ``start`` by L-BFGS, and return the image.

    Args:
        loss: A differentiable function from an image to one number.
        start: The image to start from, of any shape. It is not changed.
        steps: The number of steps, typically 100 to 500. Most steps
            evaluate the loss once.
    """
    x = start.detach().clone(memory_format=torch.contiguous_format)
    optimiser = torch.optim.LBFGS(
        [x.requires_grad_()],
        max_iter=steps,
        max_eval=100 + 10 * steps,
        history_size=20,
        tolerance_grad=0,
        tolerance_change=0,
        line_search_fn="strong_wolfe",
    )

    bar, shown = iter(steps_of("synthesis", steps)), 0

    def closure() -> Tensor:
        nonlocal shown
        while shown < optimiser.state[x].get("n_iter", 0):
            shown = next(bar) + 1
        optimiser.zero_grad()
        # L-BFGS ignores curvature below a fixed level; stay well above it.
        value = x.numel() * loss(x)
        value.backward()
        return value.detach()

    with reusing_memory():
        optimiser.step(closure)
    return x.detach()
