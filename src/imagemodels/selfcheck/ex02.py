"""Self-checks for the exercises of chapter 2."""

from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from scipy import integrate, stats

from imagemodels.selfcheck.compare import draws, expect, numbers, require
from imagemodels.selfcheck.verdict import selfcheck


@selfcheck
def subpixel(channels: Any, shape: Any, ratio: Any) -> None:
    out = F.pixel_shuffle(torch.empty(16, 9, 32, 32), 3)
    expect(channels, out[0].numel() / 32**2, "the number of channels", 0)
    expect(shape, out.shape, "the shape", 0)
    expect(
        ratio,
        out[0].numel() / 32**2,
        "the ratio",
        slips={"counts only one axis": 3},
    )


@selfcheck
def impulses(mean: Any, median: Any) -> None:
    x, p, t = 0.1, 0.3, np.linspace(0, 1, 100_001)
    below = p * t + (1 - p) * (t >= x)
    expect(mean(x, p), (1 - below).mean(), "the mean")
    expect(median(x, p), t[below.searchsorted(0.5)], "the median")


@selfcheck
def pinball(f: Any) -> None:
    targets = torch.linspace(0, 1, 201).double()
    for level in (0.9, 0.25):
        losses = [
            f(torch.full_like(targets, c), targets, level)
            for c in targets.tolist()
        ]
        require(numbers(losses).size == 201, "return one number, the mean")
        best = targets[numbers(losses).argmin()]
        expect(
            best,
            level,
            "the minimiser of your loss",
            0.03,
            {"is the opposite quantile": 1 - level},
        )


@selfcheck
def clipped_mean(f: Any) -> None:
    for x, sigma in ((0.0, 0.2), (0.1, 0.3), (0.95, 0.1)):
        wanted = integrate.quad(stats.norm(x, sigma).sf, 0, 1)[0]
        expect(
            f(x, sigma),
            wanted,
            tolerance=0.01,
            slips={"ignores the clipping" + " at 1" * (x > 0.5): x},
        )


@selfcheck
def consistent(f: Any) -> None:
    x, y = draws(1, 1, 8, 12), draws(1, 1, 2, 3)
    found = torch.tensor(numbers(f(x.clone(), y)))
    require(found.shape == x.shape, "the result should have the shape of x")
    expect(F.avg_pool2d(found, 4), y, "the result, reduced again,")
    inside = F.pixel_unshuffle(found - x, 4)
    require(
        inside.std(1).max() < 1e-5,
        "it fits the data, but is not the nearest image that does",
    )


@selfcheck
def reversal(first: Any, second: Any) -> None:
    a, b = numbers(first), numbers(second)
    require(a.shape == b.shape == (2,), "give two errors for each method")
    require(min(a.min(), b.min()) > 0, "errors must be positive")
    require(a.prod() < b.prod(), "the first method does not win on mean PSNR")
    require(a.sum() > b.sum(), "the first method does not lose on mean MSE")
