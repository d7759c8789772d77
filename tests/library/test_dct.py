"""The Wiener filter on overlapping blocks, against SciPy's DCT."""

from itertools import product

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from numpy.testing import assert_allclose
from scipy import fft, ndimage

from imagemodels.data import picture
from imagemodels.dct import empirical_wiener
from imagemodels.metrics import psnr


def block_by_block(y, estimate, weight):
    height, width = y.shape
    y, estimate = (np.pad(a, (6, 7), "symmetric") for a in (y, estimate))
    corners = product(range(0, height + 6, 2), range(0, width + 6, 2))
    blocks = [np.s_[i : i + 8, j : j + 8] for i, j in corners]
    Y, X = (
        np.array([fft.dctn(a[block], norm="ortho") for block in blocks])
        for a in (y, estimate)
    )
    power = (Y - X) ** 2
    total = power.sum((1, 2)).reshape(-1, (width + 7) // 2)
    local = ndimage.generic_filter(
        total, np.nanmean, 13, mode="constant", cval=np.nan
    )
    excess = np.maximum(local / total.mean(), 1).reshape(-1, 1, 1)
    filtered = Y * X**2 / (X**2 + weight * power.mean(0) * excess + 1e-300)
    filtered[:, 0, 0] = X[:, 0, 0]
    total, count = np.zeros_like(y), np.zeros_like(y)
    for block, coefficients in zip(blocks, filtered, strict=True):
        total[block] += fft.idctn(coefficients, norm="ortho")
        count[block] += 1
    inside = np.s_[6 : 6 + height, 6 : 6 + width]
    return total[inside] / count[inside]


@pytest.mark.parametrize("weight", [0.5, 2])
@pytest.mark.parametrize(
    "shape", [(16, 24), (13, 10), (9, 61), (1, 1), (2, 7)]
)
def test_each_plane_is_filtered_as_the_formula_says(shape, weight):
    random = np.random.default_rng(0)
    estimate = random.random((2, 2, *shape))
    y = estimate + random.random((2, 2, 1, 1)) * random.normal(
        size=estimate.shape
    )
    found = empirical_wiener(torch.tensor(y), torch.tensor(estimate), weight)
    for plane in np.ndindex(2, 2):
        expected = block_by_block(y[plane], estimate[plane], weight)
        assert_allclose(found[plane], expected, atol=1e-12)


@pytest.mark.parametrize(
    "x", [torch.zeros(9, 12), torch.ones(9, 12), picture("coins")[:40, :40]]
)
def test_nothing_changes_if_the_first_denoiser_removed_nothing(x):
    assert_allclose(empirical_wiener(x, x), x, atol=1e-6)


def test_a_blurred_estimate_becomes_better():
    torch.manual_seed(0)
    x = picture("coins")
    y = x + 0.05 * torch.randn_like(x)
    blurred = torch.tensor(ndimage.gaussian_filter(y, 0.7))
    assert psnr(empirical_wiener(y, blurred), x) > psnr(blurred, x) + 0.5


def test_a_clipped_area_does_not_bring_back_the_noise_beside_it():
    torch.manual_seed(0)
    x = picture("coins")[:48, :48]
    y = x + 0.05 * torch.randn_like(x)
    blurred = torch.tensor(ndimage.gaussian_filter(y, 0.7))
    on_white = (F.pad(z, (0, 144, 0, 144), value=1) for z in (y, blurred))
    beside = empirical_wiener(*on_white)[:40, :40]
    alone = empirical_wiener(y, blurred)[:40, :40]
    assert psnr(beside, x[:40, :40]) > psnr(alone, x[:40, :40]) - 0.2


def test_wrong_arguments_are_refused():
    y = torch.rand(3, 16, 16)
    with pytest.raises(ValueError, match="must be the same"):
        empirical_wiener(y, y[0])
    with pytest.raises(ValueError, match="must be positive"):
        empirical_wiener(y, y, weight=0)
