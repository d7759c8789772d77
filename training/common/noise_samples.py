"""Real noise, taken from crops of photographs that show an even surface.

The fine detail of such a crop is noise. Added to a clean scene, it gives a
training pair (Chen, Chen, Chao and Yang, 2018).
"""

from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor

from imagemodels.colour import from_ycbcr, to_ycbcr
from imagemodels.data import image_files, load_image
from training.common.chance import chance, log_uniform, uniform
from training.common.degradations import blur
from training.common.loop import DEVICE

SIDE = 192


def fine_detail(crops: Tensor) -> Tensor:
    """What a Gaussian blur of 8 pixels removes from a batch."""
    return crops - blur(crops, crops.new_full((len(crops), 1, 1, 1), 8), 24)


def load(folder: Path) -> Tensor:
    """The noise ``(N, 3, SIDE, SIDE)`` in the top left corner of each file."""
    samples = []
    for path in image_files(folder):
        crop = load_image(path, colour=True)[None, :, :SIDE, :SIDE]
        if crop.shape[2:] != (SIDE, SIDE):
            raise ValueError(f"{path} must have at least {SIDE} pixels a side")
        if (noise := fine_detail(crop)).std() < 0.1 / 255:
            raise ValueError(f"{path} has no noise")
        samples.append(noise)
    return torch.cat(samples).to(DEVICE)


def drawn_from(samples: Tensor, x: Tensor) -> Tensor:
    """One sample for each scene of ``x``. Its sign, direction, colour and
    grain size vary, so that the network cannot learn the samples by heart."""
    size = x.shape[-1]
    top, left = torch.randint(SIDE - size + 1, (2,)).tolist()
    chosen = torch.randint(len(samples), (len(x),))
    noise = samples[chosen, :, top : top + size, left : left + size]
    noise = torch.where(chance(0.5, x), -noise, noise)
    noise = torch.where(chance(0.5, x), noise.mT, noise)
    Y, C = to_ycbcr(noise).split([1, 2], 1)
    noise = from_ycbcr(torch.cat([Y, log_uniform(0.4, 1.5, x) * C], 1))
    zoom = float(uniform(1.1, 1.7, x[:1]))
    coarser = F.interpolate(noise, scale_factor=zoom, mode="bicubic")
    return torch.where(chance(0.3, x), coarser[..., :size, :size], noise)
