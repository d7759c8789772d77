"""Self-checks for the exercises of chapter 0."""

from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from scipy import ndimage, optimize, stats
from torch.fft import fft2

from imagemodels.operators import Blur
from imagemodels.selfcheck.compare import draws, expect, numbers, require
from imagemodels.selfcheck.verdict import selfcheck

KERNEL = [1 / 2, 1 / 4, 0, 1 / 4]


@selfcheck
def four_taps(transfer: Any, lost: Any) -> None:
    expect(transfer, np.fft.fft(KERNEL), "the transfer function")
    u = numbers(lost, "the lost signal")
    require(u.shape == (4,) and u.any(), "give a non-zero signal of 4 values")
    blurred = np.fft.ifft(np.fft.fft(KERNEL) * np.fft.fft(u))
    require(
        abs(blurred).max() < 1e-6 * abs(u).max(),
        "the blur does not send that signal to zero",
    )


@selfcheck
def adjoint(f: Any) -> None:
    kernel, y = draws(5, 6), draws(5, 6)
    A = Blur(fft2(kernel))
    wanted = torch.func.grad(lambda x: (A(x) * y).sum())(y)
    slips = {"is the blur itself: a complex conjugate is missing": A(y)}
    slips["is shifted by one pixel"] = wanted.roll((-1, -1), (0, 1))
    expect(f(y, kernel), wanted, slips=slips)


@selfcheck
def three_estimates(mode: Any, from_log: Any, mean: Any) -> None:
    law = stats.lognorm(1)
    best = optimize.minimize_scalar(lambda x: -law.pdf(x), bounds=(0.01, 5))
    expect(mode, best.x, "the MAP of X", slips={"forgets the Jacobian": 1})
    expect(from_log, law.median(), "the exponential of the MAP of log X")
    expect(mean, law.mean(), "the posterior mean")


@selfcheck
def receptive_field(f: Any) -> None:
    for layers in (
        [(3, 1), (3, 1)],
        [(3, 2), (3, 2), (5, 1)],
        [(4, 3), (2, 1)],
    ):
        x = h = torch.ones(1, 1, 99, requires_grad=True)
        for size, stride in layers:
            h = F.avg_pool1d(h, size, stride)
        (slope,) = torch.autograd.grad(h[0, 0, 0], x)
        plain = 1 + sum(size - 1 for size, _ in layers)
        expect(
            f(layers),
            (slope > 0).sum(),
            f"the field of {layers}",
            slips={"ignores the strides": plain},
        )


@selfcheck
def invisible(signal: Any) -> None:
    u = numbers(signal, "the signal")
    require(u.shape == (8,) and u.any(), "give a non-zero signal of 8 values")
    blurred = ndimage.convolve1d(u / abs(u).max(), [1, 2, 1], mode="wrap")
    require(abs(blurred[::2]).max() < 1e-6, "the camera does not record zero")
    require(abs(blurred).max() > 1e-3, "the blur alone removes that signal")


@selfcheck
def border_pixels(f: Any) -> None:
    for side, depth in ((12, 2), (20, 7), (9, 1)):
        h = torch.ones(1, 1, side, side).double()
        for _ in range(depth):
            h = F.avg_pool2d(h, 3, stride=1, padding=1)
        expect(
            f(side, depth),
            (h < 1 - 1e-12).sum(),
            f"the count for {side, depth}",
            0,
        )
