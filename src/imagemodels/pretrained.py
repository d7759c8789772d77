"""The shipped models. Each has a recipe and a card under ``training/``."""

from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from imagemodels.digit_denoiser import DigitDenoiser
from imagemodels.digit_networks import (
    DigitClassifier,
    DigitGenerator,
    DigitVAE,
)
from imagemodels.networks import SubPixelNet, UNet
from imagemodels.resize import enlarge
from imagemodels.tiling import tiled

WEIGHTS = Path(__file__).parent / "weights"
MAX_SIGMA = 2.0

# Luminance and two chrominances. The rows are orthogonal, of norm 1/√3,
# so white noise stays white, with its level divided by √3.
_OPPONENT = (
    (1 / 3, 1 / 3, 1 / 3),
    (1 / 6**0.5, 0, -1 / 6**0.5),
    (1 / 18**0.5, -2 / 18**0.5, 1 / 18**0.5),
)


class Denoiser(nn.Module):
    """``D(y, sigma)`` removes white Gaussian noise of level ``sigma``.

    ``y`` is ``(N, 1, H, W)`` or, in colour, ``(N, 3, H, W)``. ``sigma`` is
    one number, or one for each image, between 0 and 2; the network is at
    its best up to 50/255. At ``sigma = 0`` it returns ``y``.
    """

    def __init__(self) -> None:
        super().__init__()
        self.unet = UNet((16, 48, 96), blocks=(1, 2, 4), inputs=2, bias=False)

    def grey(self, y: Tensor, sigma: Tensor) -> Tensor:
        """The bare network, with no checks and no tiles."""
        inputs = torch.cat([y - 0.5, sigma.expand_as(y)], 1)
        move = self.unet(inputs.to(self.unet.head.weight.dtype)) + 0.5 - y
        # Below the levels of its training it fades to the identity.
        return y + (255 * sigma).clamp(max=1) * move.to(y.dtype)

    def forward(self, y: Tensor, sigma: float | Tensor) -> Tensor:
        levels = torch.as_tensor(sigma, dtype=torch.float64).flatten()
        if not ((levels >= 0) & (levels <= MAX_SIGMA)).all():
            raise ValueError(
                f"sigma must lie between 0 and {MAX_SIGMA:g}, not {sigma}; "
                "for 25 grey levels, pass 25 / 255"
            )
        _check_batch(y, slack=8 * max(levels.tolist(), default=0))
        if len(levels) not in (1, len(y)):
            raise ValueError(f"{len(levels)} sigmas for {len(y)} images")
        pairs = zip(y, levels.to(y).expand(len(y)), strict=True)
        return torch.stack([self._image(*pair) for pair in pairs])

    def _image(self, y: Tensor, sigma: Tensor) -> Tensor:
        def denoise(tile: Tensor) -> Tensor:
            if len(tile) == 1:
                return self.grey(tile[None], sigma)[0]
            basis = tile.new_tensor(_OPPONENT)
            planes = torch.einsum("kc,chw->khw", basis, tile - 0.5) + 0.5
            clean = [self.grey(p[None, None], sigma / 3**0.5) for p in planes]
            planes = torch.cat(clean)[:, 0] - 0.5
            return torch.einsum("kc,khw->chw", 3 * basis, planes) + 0.5

        return tiled(denoise, y, margin=64)


class SuperResolver(nn.Module):
    """``S(y)`` enlarges four times an image that was shrunk bicubically.

    ``y`` is ``(N, 1, H, W)`` or ``(N, 3, H, W)``. In colour the network
    enlarges the luminance, and the chrominance is interpolated.
    """

    def __init__(self) -> None:
        super().__init__()
        self.net = SubPixelNet(factor=4, width=64, blocks=8)

    def forward(self, y: Tensor) -> Tensor:
        _check_batch(y)
        return tiled(self._enlarge, y, margin=20, factor=4, tile=256)

    def _enlarge(self, y: Tensor) -> Tensor:
        luminance = y.mean(1, keepdim=True)
        x = self.net(luminance.to(self.net.head.weight.dtype)).to(y.dtype)
        return x if y.shape[1] == 1 else x + enlarge(y - luminance, 4)


_MODELS: dict[str, type[nn.Module]] = {
    "denoiser": Denoiser,
    "sr-x4": SuperResolver,
    "sr-x4-gan": SuperResolver,
    "digits-classifier": DigitClassifier,
    "digits-vae": DigitVAE,
    "digits-gan": DigitGenerator,
    "digits-ddpm": DigitDenoiser,
}


def load(name: str) -> Any:
    """A shipped model, on the CPU, with its weights frozen: ``denoiser``,
    ``sr-x4``, ``sr-x4-gan``, ``digits-classifier``, ``digits-vae``,
    ``digits-gan`` or ``digits-ddpm``."""
    if name not in _MODELS:
        raise ValueError(f"no model {name!r}; choose from {list(_MODELS)}")
    with torch.random.fork_rng(devices=[]):  # leave the caller's seed alone
        model = _MODELS[name]()
    model.load_state_dict(load_file(WEIGHTS / f"{name}.safetensors"))
    return model.eval().requires_grad_(False)


def _check_batch(y: Tensor, slack: float = 0.0) -> None:
    if not isinstance(y, Tensor):
        raise TypeError(f"expected a torch.Tensor, not {type(y).__name__}")
    if y.ndim != 4 or y.shape[1] not in (1, 3) or y.numel() == 0:
        raise ValueError(
            "expected a batch of shape (N, 1, H, W) or (N, 3, H, W), not "
            f"{tuple(y.shape)}; for one grey image, pass y[None, None]"
        )
    if not y.is_floating_point():
        raise ValueError(
            f"expected floats in [0, 1], not {y.dtype}; divide by 255"
        )
    low, high = y.detach().aminmax()
    if not (low.isfinite() and high.isfinite()):
        raise ValueError("the image holds NaN or infinite values")
    if low < -3 - slack or high > 4 + slack:
        raise ValueError(
            f"expected values near [0, 1], not [{low:.3g}, {high:.3g}]; "
            "divide an image in 0-255 by 255"
        )
