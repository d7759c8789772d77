"""Self-checks for lab 4."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from imagemodels.operators import (
    Blur,
    Downsample,
    Mask,
    gaussian_transfer,
    transfer_function,
)
from imagemodels.pnp import pnp_admm
from imagemodels.selfcheck.compare import draws, expect, numbers, require
from imagemodels.selfcheck.verdict import selfcheck


@selfcheck
def motion(f: Any) -> None:
    r = torch.arange(15.0) - 7
    for length, angle in ((9, 0.5), (12, 2.0)):
        k = torch.tensor(numbers(f(length, angle))).float()
        require(
            k.shape == (15, 15) and k.min() >= 0,
            "the kernel should be 15 × 15 and non-negative",
        )
        expect(k.sum(), 1, "its sum")
        along = r * np.cos(angle) + r[:, None] * np.sin(angle)
        across = r * np.sin(angle) - r[:, None] * np.cos(angle)
        require((k * along).sum().abs() < 0.3, "the segment is not centred")
        require(
            (k * across**2).sum() < 0.4, "the segment is not in that direction"
        )
        expect((12 * k * along**2).sum().sqrt(), length, "its length", 0.15)


@selfcheck
def data_step(f: Any) -> None:
    transfer = transfer_function(torch.rand(3, 3).double() / 4, (8, 8))
    for A in (Blur(transfer), Downsample(transfer, 2)):
        z, y = draws(1, 1, 8, 8), A(draws(1, 1, 8, 8))
        expect(
            f(z.clone(), y, A, 0.05), A.data_step(z, y, 0.05), tolerance=0.01
        )
    mask = Mask(torch.arange(8) < 3)
    found = f(z.float(), mask(z).float(), mask, 0.05)
    expect(found, z, "when the residual is zero from the start, the result")


@selfcheck
def admm(f: Any) -> None:
    A, y = Mask(torch.tensor([1.0, 0.5, 0.2])), torch.ones(1, 1, 1, 3)

    def D(z: Tensor, sigma: float) -> Tensor:
        return z / (1 + sigma**2)

    *_, (_, plain, _) = pnp_admm(y, A, D, y, 0.5, 0.25, 2, steps=4)
    found = f(y, A, D, y.clone(), 0.5, 0.25, 2, 4)
    expect(
        found,
        torch.tensor([[[[0.61667, 0.63000, 0.40822]]]]),
        "the fourth v",
        slips={"is what you get if u is not rescaled": plain},
    )


@selfcheck
def red(f: Any) -> None:
    A, y = Blur(gaussian_transfer(1, (6, 6))), draws(1, 1, 6, 6)
    D = Blur(gaussian_transfer(0.7, (6, 6)))
    x = f(y, A, D, y.clone(), 0.3, 100)
    expect(
        0.3 * (x - D(x)),
        A.adjoint(y - A(x)),
        "at your limit, the pull of the prior",
        0.01,
    )


@selfcheck
def bounded(f: Any) -> None:
    z = torch.tensor([0.1, -0.4, 5.0, -9.0])
    expect(
        f(lambda z, sigma: 0 * z, 3)(z, 0.2),
        [0, 0, 4.4, -8.4],
        "the result, for a denoiser that returns zero,",
    )
