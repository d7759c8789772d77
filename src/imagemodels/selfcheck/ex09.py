"""Self-checks for the exercises of chapter 9."""

from typing import Any

import numpy as np
import torch
from scipy import stats
from torch import Tensor

from imagemodels.operators import (
    fourier_filter,
    gaussian_transfer,
    laplacian_symbol,
)
from imagemodels.selfcheck.compare import draws, expect, numbers, require
from imagemodels.selfcheck.verdict import selfcheck


@selfcheck
def ranks(rank: Any, fewest: Any) -> None:
    wanted = next(k for k in range(1, 201) if 100 * k >= 95 * 201)
    expect(rank, wanted, "the rank", 0, {"is that of the plain quantile": 190})
    wanted = next(M for M in range(1, 999) if 100 * M >= 99 * (M + 1))
    expect(fewest, wanted, "the number of examples", 0)


@selfcheck
def blinded(f: Any) -> None:
    y = draws(8, 10)

    def blur(x: Tensor) -> Tensor:
        return fourier_filter(x, gaussian_transfer(1, x.shape))

    require(
        numbers(f(blur, y.clone())).shape == y.shape,
        "the result should have the shape of y",
    )
    for i, j in ((0, 0), (3, 4), (7, 9), (2, 5)):
        changed = y.clone()
        changed[i, j] += 1
        move = numbers(f(blur, changed) - f(blur, y.clone()))
        require(
            abs(move[i, j]) < 1e-9, "an output pixel depends on its own input"
        )
        require(abs(move).max() > 1e-3, "some input pixels are never used")
    ones = torch.ones_like(y)
    expect(f(blur, ones.clone()), ones, "the result for a flat image")
    doubled = f(lambda x: 2 * blur(x), y.clone())
    require(
        np.allclose(doubled, 2 * f(blur, y.clone())),
        "the result does not come from D",
    )


@selfcheck
def unseen(f: Any) -> None:
    identity = np.eye(12)
    pairs = (identity + np.roll(identity, 1, 1))[::2]
    for name, A, wanted in (
        ("a mask", identity[:3], 0),
        ("averages of pairs", pairs, 1),
        ("a sum", np.ones((1, 12)), 11),
    ):
        expect(
            f(A),
            wanted,
            f"the dimension for {name}",
            0,
            {"is that of the null space of A alone": 12 - len(A)},
        )


@selfcheck
def velocity(f: Any) -> None:
    for t, s in ((0.2, 2.0), (0.7, 0.5)):
        spread = [np.hypot(1 - u, u * s) for u in (t - 1e-6, t + 1e-6)]
        expect(
            f(t, s), np.diff(np.log(spread)) / 2e-6, f"the slope at t = {t}"
        )


@selfcheck
def evidence(f: Any) -> None:
    y, spectrum = draws(4, 4), 1 / (0.1 + laplacian_symbol((4, 4)))
    impulses = torch.eye(16).double().view(16, 4, 4)
    found, wanted = [], []
    for width in (0.3, 1.0):
        transfer = gaussian_transfer(width, y.shape)
        C = fourier_filter(impulses, transfer**2 * spectrum + 0.2**2).flatten(
            1
        )
        wanted.append(stats.multivariate_normal(cov=C).logpdf(y.flatten()))
        found.append(float(f(y, transfer, spectrum, 0.2)))
    expect(
        np.diff(found), np.diff(wanted), "its change from one blur to another"
    )
