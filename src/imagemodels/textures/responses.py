"""One layer of circular filters and its derivatives, a strip at a time."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from imagemodels.strips import strips
from imagemodels.textures.memory import joined


def responses(x: Tensor, bank: Any) -> Tensor:
    """``relu(bank(x))`` as a product of matrices, which for so few input
    channels is much the faster to differentiate."""
    padded = F.pad(x, 2 * bank.padding, "circular")
    weight, bias = bank.weight.to(x), bank.bias.to(x)
    is_trained = weight.requires_grad or bias.requires_grad
    is_whole = not x.is_cpu or len(_cut(padded, weight)) == 1
    if is_trained or is_whole or torch.jit.is_tracing():
        return _rectified(padded, weight, bias)
    return _InStrips.apply(padded, weight, bias)


def _rectified(padded: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    size = int(weight.shape[-1])
    maps = (weight.flatten(1) @ F.unfold(padded, size)).add_(bias[:, None])
    return maps.relu_().unflatten(-1, (-1, padded.shape[-1] - size + 1))


def _cut(padded: Tensor, weight: Tensor) -> list[Tensor]:
    """A strip's patches hold size² times as many values as the strip."""
    size = weight.shape[-1]
    return strips(padded, size - 1, 2**19 // size**2)


def _where_active(change: Tensor, maps: Tensor) -> Tensor:
    """The derivative of the ReLU: ``change * (maps > 0)``, in one pass."""
    return torch.ops.aten.threshold_backward(change, maps, 0)


class _InStrips(torch.autograd.Function):
    """:func:`_rectified` with fixed filters. Autograd would keep every strip
    as well as the whole maps, and so need twice the memory."""

    generate_vmap_rule = True

    @staticmethod
    def forward(padded: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        parts = (_rectified(p, weight, bias) for p in _cut(padded, weight))
        return joined(parts, padded.shape[-2] - weight.shape[-1] + 1)

    @staticmethod
    def setup_context(
        ctx: Any, inputs: tuple[Tensor, ...], maps: Tensor
    ) -> None:
        ctx.save_for_backward(*inputs[:2], maps)
        ctx.save_for_forward(*inputs[:2], maps)

    @staticmethod
    def backward(ctx: Any, slope: Tensor) -> tuple[Tensor, None, None]:
        padded, weight, maps = ctx.saved_tensors
        size, adjoint = weight.shape[-1], weight.flatten(1).T.to(slope)
        top = 0
        for strip in _cut(padded, weight):
            height, width = strip.shape[-2:]
            rows = slice(top, top + height - size + 1)
            active = _where_active(slope[..., rows, :], maps[..., rows, :])
            patches = adjoint @ active.reshape(*active.shape[:-2], -1)
            part = F.fold(patches, (height, width), size)
            if top == 0:
                total = part.new_zeros(padded.shape)
            total[..., top : top + height, :].add_(part)
            top = rows.stop
        return total, None, None

    @staticmethod
    def jvp(ctx: Any, *changes: Tensor) -> Tensor:
        padded, weight, maps = ctx.saved_tensors
        d_image, d_weight, d_bias = changes
        change = F.conv2d(d_image, weight) + F.conv2d(padded, d_weight, d_bias)
        return _where_active(change, maps)
