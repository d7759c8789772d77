"""Self-checks for the exercises of chapter 1."""

from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from scipy import optimize

from imagemodels.data import picture
from imagemodels.linear import tikhonov
from imagemodels.metrics import psnr
from imagemodels.operators import fourier_filter, gaussian_transfer
from imagemodels.selfcheck.compare import draws, expect, numbers, require
from imagemodels.selfcheck.verdict import selfcheck
from imagemodels.tv import tv_denoise


@selfcheck
def decibels(at_10: Any, at_50: Any, folded: Any) -> None:
    for answer, level in ((at_10, 10), (at_50, 50)):
        right = psnr(torch.full((1, 1), level / 255), torch.zeros(1, 1))
        expect(
            answer,
            right,
            f"the PSNR at {level}/255",
            slips={"uses σ where it needs σ²": right / 2},
        )
    wave = np.cos(2 * np.pi * 0.3 * np.arange(300))[::3]
    peak = abs(np.fft.rfft(wave)).argmax() / len(wave)
    expect(folded, peak, "the frequency", slips={"has not been folded": 0.9})


@selfcheck
def flat_wiener(f: Any) -> None:
    for s, sigma in ((1, 1), (2, 0.5), (0.3, 0.4)):
        best = optimize.minimize_scalar(
            lambda c, s, n: ((1 - c) * s) ** 2 + (c * n) ** 2, args=(s, sigma)
        )
        gain, mse = f(s, sigma)
        expect(
            gain,
            best.x,
            "the gain",
            slips={"uses standard deviations, not variances": s / (s + sigma)},
        )
        expect(mse, best.fun, "the MSE")


@selfcheck
def shrinkage(shrunk: Any, scale: Any) -> None:
    y = torch.tensor([3, -0.5, 1.2])
    expect(
        shrunk,
        F.softshrink(y, 1),
        "the result",
        slips={"is hard thresholding": F.hardshrink(y, 1)},
    )
    for sigma in (0.5, 2):
        expect(sigma**2 / scale(sigma), 1, "the threshold that your β gives")


@selfcheck
def spectrum(f: Any) -> None:
    level = 0.3
    found = numbers(f(level * draws(4000, 6, 8)))
    require(found.shape == (6, 8), "the spectrum should have an image's shape")
    expect(
        found, np.full((6, 8), level**2), "the spectrum of white noise", 0.15
    )
    k = gaussian_transfer(1, (6, 8))
    blurred = fourier_filter(draws(4000, 6, 8), k)
    expect(f(blurred), k**2, "the spectrum of blurred noise", 0.15)


@selfcheck
def discrepancy(f: Any) -> None:
    truth = picture("coins", dtype=torch.float64)[:48, :64]
    transfer = gaussian_transfer(1, truth.shape)
    for sigma in (0.01, 0.04):
        y = fourier_filter(truth, transfer) + sigma * draws(48, 64)
        x = tikhonov(y, transfer, float(f(y, transfer, sigma)))
        residual = (fourier_filter(x, transfer) - y).square().mean().sqrt()
        expect(residual, sigma, "the residual that your weight leaves", 0.02)


@selfcheck
def plateaus(f: Any) -> None:
    for m, n, weight in ((3, 5, 0.3), (6, 2, 0.5), (6, 2, 1.2), (4, 4, 3.0)):
        step = torch.tensor([[0.0] * m + [1.0] * n]).double()
        wanted = tv_denoise(step, weight, steps=1000)[0, [0, -1]]
        expect(
            f(m, n, weight),
            wanted,
            f"the pair for {m, n, weight}",
            slips={"has plateaus that cross": [weight / m, 1 - weight / n]},
        )
