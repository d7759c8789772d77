"""Restore your own photograph, with nothing to tune.

Each function takes one grey ``(H, W)`` or colour ``(3, H, W)`` image in
[0, 1], as :func:`~imagemodels.data.load_image` returns it. A NumPy array or a
PIL image works too, with the channels first or last, in floats or in bytes.
The result is a tensor of the library's form, in [0, 1], on the device of the
input. Move the image with ``y.to("cuda")`` to use an NVIDIA GPU.
"""

import math
import warnings
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from imagemodels import pretrained
from imagemodels.colour import OPPONENT, mix_channels
from imagemodels.dct import empirical_wiener
from imagemodels.holes import around_holes, smooth_fill
from imagemodels.inputs import as_image, as_mask, check_finite
from imagemodels.noise_level import estimate_sigma
from imagemodels.operators import CroppedBlur, Mask
from imagemodels.pnp import pnp_hqs
from imagemodels.resize import resize
from imagemodels.shake import find_shake
from imagemodels.tiling import tiled
from imagemodels.types import Denoiser

MAX_RESULT = 250_000_000  # pixels
_LEADING = [(), (1,), (3,), (1, 1), (1, 3)]  # the axes before H and W


@torch.no_grad()
def denoise(y: Tensor) -> Tensor:
    """Remove the noise of a camera, with the network ``denoiser-camera``.

    The network is applied four times, because it makes different errors each
    time: to the photograph, to two shifted mirror images, and to a copy of
    half the size, in which coarse noise looks finer and is easier to
    recognise. :func:`~imagemodels.dct.empirical_wiener` then refines the
    combined result. If the photograph has white noise of more than 20 grey
    levels, a network for white noise is applied first. The function then
    takes several times as long.

    Args:
        y: The photograph, best at its full size and as the camera saved it.
    """
    y = _photograph(y)
    D, noisy = _model("denoiser-camera", y.device), _batch(y)
    if (sigma := _white_level(noisy)) > 20 / 255:
        noisy = _prior(noisy)(noisy, min(sigma, 1))
    x = tiled(partial(_mean_of_views, D), noisy, margin=96)
    size = y.shape[-2:]
    half = [math.ceil(side / 2) for side in size]
    coarse_error = resize(x, *half) - D(resize(noisy, *half))
    x.sub_(resize(coarse_error, *size), alpha=1 / 3)
    x = torch.cat([noisy, x])
    return _result(tiled(_refined, x, margin=8, tile=192), y)


@torch.no_grad()
def deblur(y: Tensor, kernel: Tensor | None = None) -> Tensor:
    """Remove a blur that is the same all over the photograph.

    The method is plug-and-play half-quadratic splitting, with real borders.
    Deblurring amplifies noise, so a camera's noise is reduced first.

    Args:
        y: The blurred photograph.
        kernel: The blur kernel ``(h, w)``, on any scale, with its centre at
            ``(h // 2, w // 2)``. Without one, the kernel of the camera shake
            is estimated. If no shake is found, the photograph is returned
            as it is, with a warning.
    """
    y = _photograph(y)
    shaken = _batch(y)
    data, noise = _without_camera_noise(shaken)
    # A little more noise is assumed, to allow for the errors of the model.
    sigma = math.hypot(noise, 0.004 if kernel is None else 0.002)
    if kernel is None and (kernel := find_shake(data)) is None:
        message = "no camera shake was found, so the photograph is unchanged"
        warnings.warn(message, stacklevel=3)
        return y.clamp(0, 1)
    # The denoiser also removes faint, blurred detail, which deblurring could
    # recover. So half of what it removed is put back.
    data = data.lerp(shaken, 0.5)
    A, D = CroppedBlur(kernel), _prior(data)
    first, last = max(0.1, 2 * sigma), max(0.01, sigma)

    def restore(tile: Tensor) -> Tensor:
        x = pnp_hqs(tile, A, D, sigma**2 / 4, first, last, 6, A.extend(tile))
        return A.crop(x)

    margin = 32 + max(A.kernel.shape)
    return _result(tiled(restore, data, margin, tile=1024), y)


@torch.no_grad()
def upscale(y: Tensor, factor: int) -> Tensor:
    """Increase the resolution, with the network ``sr-x4-blind``.

    Args:
        y: The small photograph. It may be blurred, noisy or compressed.
        factor: The scale factor: 2, 3 or 4. The result may have at most 250
            million pixels.
    """
    y = _photograph(y)
    if factor in (2, 3, 4) and factor**2 * y.shape[-2:].numel() > MAX_RESULT:
        raise ValueError(
            f"the result would have more than {MAX_RESULT:,} pixels; crop "
            "the photograph, or choose a smaller factor"
        )
    return _result(_model("sr-x4-blind", y.device)(_batch(y), factor), y)


@torch.no_grad()
def inpaint(y: Tensor, mask: Tensor) -> Tensor:
    """Fill scratches, lettering, dust and other small holes.

    The method is plug-and-play half-quadratic splitting. The known pixels are
    returned as they are.

    Args:
        y: The damaged photograph. The missing pixels may hold any value.
        mask: Shape ``(H, W)``: white, 1 or ``True`` at the known pixels, and
            black, 0 or ``False`` at the missing ones. If it has three
            channels, a pixel is known only if it is known in all three.
    """
    y, known = as_image(y, "y"), as_mask(mask)
    if known.shape[-2:] != y.shape[-2:]:
        raise ValueError(
            f"the mask has shape {tuple(known.shape)}, but the photograph "
            f"has shape {tuple(y.shape)}; they must have the same size"
        )
    known = known.reshape(-1, *y.shape[-2:]).all(0).to(y.device)
    if not known.any():
        raise ValueError(
            "the mask has no known pixel; it must be white where the "
            "photograph is good, and black where it is damaged"
        )
    if known.float().mean() < 0.5:
        warnings.warn(
            "the mask marks most pixels as missing. If it is white at the "
            "damage, invert it: it must be white at the known pixels.",
            stacklevel=3,
        )
    y = _photograph(torch.where(known, y, 0))
    first_guess = smooth_fill(_batch(y), known)
    D = _prior(first_guess)

    def restore(start: Tensor, known: Tensor) -> Tensor:
        x = pnp_hqs(start, Mask(known), D, 1e-8, 0.25, 0.01, 20, start)
        return torch.where(known, start, x)

    x = around_holes(restore, first_guess, known)
    return torch.where(known, y, _result(x, y))


@cache
def _model(name: str, device: torch.device) -> Any:
    return pretrained.load(name).to(device)


def _mean_of_views(D: Callable[[Tensor], Tensor], y: Tensor) -> Tensor:
    """Denoise ``y`` and its mirror images in both diagonals. A shift by an
    odd number changes which pixels share one of the network's 2×2 blocks."""

    def mirrored(y: Tensor, shift: int) -> Tensor:
        shifted = F.pad(y.mT, [shift, 0, shift, 0], "replicate")
        return D(shifted)[..., shift:, shift:].mT

    return (D(y) + mirrored(y, 3) + mirrored(y.flip(2, 3), 5).flip(2, 3)) / 3


def _refined(pair: Tensor) -> Tensor:
    """Filter a noisy image with the help of its denoised version, and mix
    the two results. The filter has a share of 1/3 in the luminance, and of
    2/3 in the chrominances."""
    matrix = OPPONENT if pair.shape[1] == 3 else torch.eye(1)
    shares = torch.tensor([1 / 3, 2 / 3, 2 / 3])[: len(matrix)]
    planes = zip(*mix_channels(matrix, pair), strict=True)
    # One plane at a time fits the processor's cache.
    change = torch.stack([empirical_wiener(y, x) - x for y, x in planes])
    return pair[1:] + mix_channels(matrix.inverse() * shares, change)


def _white_level(y: Tensor) -> float:
    """The level of the white noise in the middle 256 rows, which is quick."""
    rows = y[..., max(y.shape[-2] // 2 - 128, 0) :, :][..., :256, :]
    return float(estimate_sigma(rows).mean()) if min(y.shape[2:]) > 2 else 0


def _without_camera_noise(y: Tensor) -> tuple[Tensor, float]:
    """The data to deblur, and the level of the errors in it. White noise is
    left in, because the solver handles that kind better by itself."""
    denoised = _model("denoiser-camera", y.device)(y)
    removed, white = (
        float((y - denoised).std()),
        float(estimate_sigma(y).mean()),
    )
    # Even without any noise, the denoiser removes about half a grey level.
    is_correlated = removed > max(1.5 * white, 0.6 / 255)
    return (denoised, removed) if is_correlated else (y, white)


def _prior(y: Tensor) -> Denoiser:
    name = "denoiser-colour" if y.shape[1] == 3 else "denoiser"
    D = _model(name, y.device)
    # With a wrong kernel, the data step can give values far outside [0, 1].
    return lambda x, sigma: D(x.clamp(-1, 2), sigma)


def _photograph(y: Tensor) -> Tensor:
    y = as_image(y, "y")
    if y.ndim < 2 or y.numel() == 0 or y.shape[:-2] not in _LEADING:
        raise ValueError(
            "y must be one grey image (H, W) or one colour image (3, H, W), "
            f"but its shape is {tuple(y.shape)}"
        )
    check_finite(y, "y")
    low, high = y.aminmax()
    if low < -1 or high > 2:
        raise ValueError(
            f"the values of y run from {low:.3g} to {high:.3g}, but white "
            "must be 1. If white is 255, divide y by 255."
        )
    return y


def _batch(y: Tensor) -> Tensor:
    """A batch of one. A grey image that was loaded in colour becomes grey."""
    x = y.float().reshape(1, -1, *y.shape[-2:])
    return x[:, :1] if (x == x[:, :1]).all() else x


def _result(x: Tensor, y: Tensor) -> Tensor:
    """The batch ``x``, with the channels and the dtype of ``y``."""
    planes = x.clamp_(0, 1)[0].expand(y.shape[:-2].numel(), -1, -1)
    return (
        planes.reshape(*y.shape[:-2], *x.shape[-2:]).to(y.dtype).contiguous()
    )
