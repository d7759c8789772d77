"""Colour spaces, the sRGB tone curve and rounding to whole levels."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor

from imagemodels.inputs import ARRAY, PLANES, UNIT_IMAGE, Rule, checked

# From R, G and B to Y, Cb and Cr, with the weights of ITU-R BT.601.
_RED, _GREEN, _BLUE = 0.299, 0.587, 0.114
_YCBCR = torch.tensor(
    [
        [_RED, _GREEN, _BLUE],
        [-_RED / (2 - 2 * _BLUE), -_GREEN / (2 - 2 * _BLUE), 0.5],
        [0.5, -_GREEN / (2 - 2 * _RED), -_BLUE / (2 - 2 * _RED)],
    ],
    dtype=torch.float64,
)
_RGB = _YCBCR.inverse()

# Luminance and two chrominances. The rows are orthogonal, of norm 1/√3,
# so white noise stays white, with its level divided by √3.
OPPONENT = torch.tensor(
    [
        (1 / 3, 1 / 3, 1 / 3),
        (1 / 6**0.5, 0, -1 / 6**0.5),
        (1 / 18**0.5, -2 / 18**0.5, 1 / 18**0.5),
    ],
    dtype=torch.float64,
)


def _with_three_channels(rule: Rule) -> Rule:
    def check(value: Any, name: str, arguments: Mapping[str, Any]) -> Tensor:
        x = rule(value, name, arguments)
        if x.shape[-3:-2] != (3,):
            raise ValueError(
                f"{name} must be a colour image (..., 3, H, W), but its shape "
                f"is {tuple(x.shape)}. Load it with colour=True."
            )
        return x

    return check


# Two more rules for imagemodels.inputs.checked.
COLOUR, UNIT_COLOUR = map(_with_three_channels, (PLANES, UNIT_IMAGE))


@checked(matrix=ARRAY, x=PLANES)
def mix_channels(matrix: Tensor, x: Tensor) -> Tensor:
    """Multiply the colour of every pixel by a matrix.

    Args:
        matrix: Shape ``(K, C)``, or ``(N, K, C)`` for one matrix for each
            image of a batch.
        x: Images of shape ``(..., C, H, W)``.
    """
    return (matrix.to(x) @ x.flatten(-2)).unflatten(-1, x.shape[-2:])


@checked(rgb=COLOUR)
def to_ycbcr(rgb: Tensor) -> Tensor:
    """Separate the luminance Y from the chrominances Cb and Cr.

    This is the YCbCr of JPEG files. Y lies in [0, 1]. Cb and Cr lie in
    [-1/2, 1/2], and are zero where the image is grey.

    Args:
        rgb: Colour images ``(..., 3, H, W)`` in [0, 1].
    """
    return mix_channels(_YCBCR, rgb)


@checked(ycbcr=COLOUR)
def from_ycbcr(ycbcr: Tensor) -> Tensor:
    """The inverse of :func:`to_ycbcr`.

    Args:
        ycbcr: The planes Y, Cb and Cr, with shape ``(..., 3, H, W)``.
    """
    return mix_channels(_RGB, ycbcr)


@checked(light=ARRAY)
def tone_curve(light: Tensor) -> Tensor:
    """The sRGB tone curve, often called gamma correction.

    It turns an amount of light into the value that a file stores.

    Args:
        light: Values of any shape, 0 for darkness and 1 for white.
    """
    curved = 1.055 * light.clamp(min=0.0031308) ** (1 / 2.4) - 0.055
    return torch.where(light < 0.0031308, 12.92 * light, curved)


@checked(x=ARRAY)
def linear_light(x: Tensor) -> Tensor:
    """The inverse of :func:`tone_curve`: the light behind a stored value.

    Args:
        x: sRGB values of any shape, in [0, 1].
    """
    curved = ((x.clamp(min=0.04045) + 0.055) / 1.055) ** 2.4
    return torch.where(x < 0.04045, x / 12.92, curved)


@checked(half="widen", x=ARRAY)
def to_levels(x: Tensor, bits: int = 8) -> Tensor:
    """Clip to [0, 1], and round to the whole numbers that a file stores.

    The result is still a floating-point tensor, from 0 to ``2**bits - 1``.

    Args:
        x: Values of any shape, near [0, 1].
        bits: The bits of one value: 8 for most files, or 16.
    """
    return x.clamp(0, 1).mul_(2**bits - 1).round_()


@checked(x=ARRAY)
def quantise(x: Tensor, bits: int = 8) -> Tensor:
    """What ``x`` becomes when it is saved without compression and read.

    Args:
        x: Values of any shape, near [0, 1].
        bits: The bits of one value: 8 for most files, or 16.
    """
    return to_levels(x, bits) / (2**bits - 1)
