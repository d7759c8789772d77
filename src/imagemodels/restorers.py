"""The architectures of the pretrained denoisers and super-resolution networks.

Each takes a batch of images of any size, and works through large images in
overlapping tiles. None clips its result.
"""

from collections.abc import Callable
from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from imagemodels.borders import mirror_to_multiple
from imagemodels.colour import OPPONENT, mix_channels
from imagemodels.inputs import IMAGE, checked, runs_to_255
from imagemodels.networks import SubPixelNet, UNet
from imagemodels.resize import enlarge, resize
from imagemodels.tiling import tiled

MAX_SIGMA = 2.0


class Denoiser(nn.Module):
    """``D(y, sigma)`` removes white Gaussian noise of a known level.

    The network sees one grey plane at a time. A colour image is first split
    into luminance and chrominance; :class:`ColourDenoiser` does better there.
    """

    def __init__(self) -> None:
        super().__init__()
        self.unet = UNet((16, 48, 96), blocks=(1, 2, 4), inputs=2, bias=False)

    def grey(self, y: Tensor, sigma: Tensor) -> Tensor:
        """The network alone, with no checks and no tiles, as for training.

        Args:
            y: Noisy grey images ``(N, 1, H, W)``.
            sigma: Their noise levels, of shape ``(N, 1, 1, 1)`` or ``()``.
        """
        return _remove_noise(self.unet, y, sigma)

    @checked(y=IMAGE)
    def forward(self, y: Tensor, sigma: float | Tensor) -> Tensor:
        """Denoise a batch.

        Args:
            y: Noisy images ``(N, 1, H, W)`` or ``(N, 3, H, W)``, near [0, 1].
            sigma: The standard deviation of the noise, such as ``25 / 255``:
                one number, or one for each image, between 0 and 2. The network
                is at its best up to 50/255. With 0 it returns ``y``.
        """
        return _each_image(self._planes, y, sigma, margin=64)

    def _planes(self, y: Tensor, sigma: Tensor) -> Tensor:
        if y.shape[1] == 1:
            return self.grey(y, sigma)
        planes = (mix_channels(OPPONENT, y - 0.5) + 0.5).split(1, dim=1)
        clean = torch.cat([self.grey(p, sigma / 3**0.5) for p in planes], 1)
        return mix_channels(3 * OPPONENT.T, clean - 0.5) + 0.5


class ColourDenoiser(nn.Module):
    """``D(y, sigma)`` removes white Gaussian noise from colour images.

    The network sees the three channels together, so it is also a prior for
    colour photographs in plug-and-play methods and samplers.
    """

    def __init__(self) -> None:
        super().__init__()
        self.unet = UNet(
            (32, 48, 96, 128), (1, 2, 2, 2), inputs=4, bias=False, outputs=3
        )

    def colour(self, y: Tensor, sigma: Tensor) -> Tensor:
        """The network alone, with no checks and no tiles, as for training.

        Args:
            y: Noisy colour images ``(N, 3, H, W)``.
            sigma: Their noise levels, of shape ``(N, 1, 1, 1)`` or ``()``.
        """
        return _remove_noise(self.unet, y, sigma)

    @checked(y=IMAGE)
    def forward(self, y: Tensor, sigma: float | Tensor) -> Tensor:
        """Denoise a batch.

        Args:
            y: Noisy colour images ``(N, 3, H, W)``, near [0, 1].
            sigma: The standard deviation of the noise in each channel, such
                as ``25 / 255``: one number, or one for each image, between 0
                and 2. With 0 it returns ``y``.
        """
        if y.ndim == 2 or y.shape[-3] == 1:
            raise ValueError(
                "this network needs colour images (N, 3, H, W), not "
                f'{tuple(y.shape)}; for grey ones, load "denoiser"'
            )
        return _each_image(self.colour, y, sigma, margin=96)


class CameraDenoiser(nn.Module):
    """``D(y)`` removes the noise of a camera, whose level it finds itself.

    The U-Net works on 2×2 blocks of pixels, which makes it four times faster.
    """

    def __init__(self) -> None:
        super().__init__()
        self.unet = UNet(
            (32, 64, 128, 128), (1, 1, 1, 2), inputs=12, outputs=12
        )

    def colour(self, y: Tensor) -> Tensor:
        """The network alone, with no checks and no tiles, as for training.

        Args:
            y: Noisy colour images ``(N, 3, H, W)``.
        """
        blocks = F.pixel_unshuffle(4 * (mirror_to_multiple(y, 16) - 0.5), 2)
        x = F.pixel_shuffle(_run(self.unet, blocks), 2) / 4 + 0.5
        return x[..., : y.shape[-2], : y.shape[-1]]

    @checked(y=IMAGE)
    def forward(self, y: Tensor) -> Tensor:
        """Denoise a batch.

        Args:
            y: Photographs ``(N, 3, H, W)`` or ``(N, 1, H, W)`` in [0, 1], as
                the camera saved them.
        """
        _check_batch(y)
        return tiled(partial(_in_colour, self.colour), y, 128, tile=1024)


class SuperResolver(nn.Module):
    """``S(y)`` upsamples four times an image that was downsampled bicubically.

    In colour, the network upsamples the luminance, and the chrominance is
    interpolated.
    """

    def __init__(self) -> None:
        super().__init__()
        self.net = SubPixelNet(factor=4, width=64, blocks=8)

    @checked(y=IMAGE)
    def forward(self, y: Tensor) -> Tensor:
        """Upsample a batch.

        Args:
            y: Images ``(N, 1, H, W)`` or ``(N, 3, H, W)`` in [0, 1].
        """
        _check_batch(y)
        return tiled(self._upsample, y, margin=20, factor=4, tile=256)

    def _upsample(self, y: Tensor) -> Tensor:
        luminance = y.mean(1, keepdim=True)
        x = _run(self.net, luminance)
        return x if y.shape[1] == 1 else x + enlarge(y - luminance, 4)


class BlindSuperResolver(nn.Module):
    """``S(y)`` upsamples an image whose blur, noise and JPEG are unknown."""

    def __init__(self) -> None:
        super().__init__()
        self.net = SubPixelNet(factor=4, width=64, blocks=10, channels=3)

    @checked(y=IMAGE)
    def forward(self, y: Tensor, factor: int = 4) -> Tensor:
        """Upsample a batch.

        Args:
            y: Images ``(N, 3, H, W)`` or ``(N, 1, H, W)`` in [0, 1].
            factor: The scale factor: 2, 3 or 4. The network always upsamples
                four times, and its result is downsampled for 2 and 3.
        """
        _check_batch(y)
        if factor not in (2, 3, 4):
            raise ValueError(f"the factor must be 2, 3 or 4, not {factor!r}")
        factor = int(factor)

        def upsample(tile: Tensor) -> Tensor:
            x = _in_colour(partial(_run, self.net), tile)
            size = (factor * n for n in tile.shape[-2:])
            return x if factor == 4 else resize(x, *size)

        return tiled(upsample, y, margin=24, factor=factor, tile=384)


def _run(network: UNet | SubPixelNet, y: Tensor) -> Tensor:
    """Call a network in the precision of its weights."""
    return network(y.to(network.head.weight.dtype)).to(y.dtype)


def _in_colour(network: Callable[[Tensor], Tensor], y: Tensor) -> Tensor:
    """Apply a colour network to a batch that may be grey."""
    x = network(y.expand(-1, 3, -1, -1))
    return x if y.shape[1] == 3 else x.mean(1, keepdim=True)


def _remove_noise(unet: UNet, y: Tensor, sigma: Tensor) -> Tensor:
    inputs = torch.cat([y - 0.5, sigma.expand_as(y[:, :1])], 1)
    residual = _run(unet, inputs) + 0.5 - y
    # Below the levels of its training it fades to the identity.
    return y + (255 * sigma).clamp(max=1) * residual


def _each_image(
    denoise: Callable[..., Tensor],
    y: Tensor,
    sigma: float | Tensor,
    margin: int,
) -> Tensor:
    levels = torch.as_tensor(sigma, dtype=torch.float64).flatten()
    if not ((levels >= 0) & (levels <= MAX_SIGMA)).all():
        raise ValueError(
            f"sigma must lie between 0 and {MAX_SIGMA:g}, not {sigma}; "
            "for 25 grey levels, pass 25 / 255"
        )
    _check_batch(y, slack=8 * max(levels.tolist(), default=0))
    if len(levels) not in (1, len(y)):
        raise ValueError(f"{len(levels)} sigmas for {len(y)} images")
    pairs = zip(y.split(1), levels.to(y).expand(len(y)), strict=True)
    clean = [tiled(partial(denoise, sigma=s), x, margin) for x, s in pairs]
    return clean[0] if len(clean) == 1 else torch.cat(clean)


def _check_batch(y: Tensor, slack: float = 0.0) -> None:
    if y.ndim != 4 or y.shape[1] not in (1, 3) or len(y) == 0:
        cure = ""
        if y.ndim == 2:
            cure = "; for one grey image, pass y[None, None]"
        elif y.ndim == 3 and len(y) == 3:
            cure = "; for one colour image, pass y[None]"
        elif y.ndim == 3:
            cure = "; for a stack of grey images, pass y[:, None]"
        raise ValueError(
            "expected a batch of shape (N, 1, H, W) or (N, 3, H, W), not "
            f"{tuple(y.shape)}{cure}"
        )
    low, high = y.detach().aminmax()
    if low < -3 - slack or high > 4 + slack:
        cause = (
            "They seem to run from 0 to 255, so divide the image by 255."
            if runs_to_255(y) or 0 <= low <= high <= 255
            else "If a solver or a sampler computed them, it has diverged, "
            "and needs a smaller step or a larger weight."
        )
        raise ValueError(
            f"expected values near [0, 1], not [{low:.3g}, {high:.3g}]. "
            + cause
        )
