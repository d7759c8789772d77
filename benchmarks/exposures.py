"""Simulated exposures of a camera that has already denoised its photographs.

The camera's filters are from scikit-image, and its JPEG files from Pillow. No
recipe uses either, so these photographs show how well a network copes with
processing that it has not seen.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from scipy.ndimage import gaussian_filter
from skimage import restoration
from torch import Tensor

from benchmarks.jpeg_file import through_jpeg
from imagemodels.camera import photograph
from imagemodels.colour import from_ycbcr, quantise, to_ycbcr

Filter = Callable[[np.ndarray], np.ndarray]

GAIN = 0.001
FILTERS: dict[str, Filter] = {
    "non-local means": partial(
        restoration.denoise_nl_means, patch_size=3, patch_distance=3, h=0.03
    ),
    "wavelets": partial(
        restoration.denoise_wavelet,
        sigma=0.03,
        wavelet="sym4",
        wavelet_levels=3,
    ),
    "total variation": partial(restoration.denoise_tv_chambolle, weight=0.025),
}


def exposure(x: Tensor, smooth: Filter) -> Tensor:
    """One photograph of the scene ``x``: denoised in luminance and
    chrominance, sharpened, and saved with 4:2:2 subsampling."""
    Y, *C = to_ycbcr(photograph(x, GAIN, quality=None)).numpy()
    Y = 0.25 * Y + 0.75 * smooth(Y)
    Y = 1.7 * Y - 0.7 * gaussian_filter(Y, 1)
    C = [smooth(gaussian_filter(plane, 1)) for plane in C]
    y = from_ycbcr(torch.tensor(np.stack([Y, *C])))
    return through_jpeg(y, quality=95, subsampling="4:2:2")


def pair(x: Tensor, smooth: Filter) -> tuple[Tensor, Tensor]:
    """One photograph, and the mean of 40 others as its reference."""
    y, *others = (exposure(x, smooth) for _ in range(41))
    return y, quantise(torch.stack(others).mean(0))
