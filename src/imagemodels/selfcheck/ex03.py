"""Self-checks for the exercises of chapter 3."""

from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from scipy import special

from imagemodels.data import picture
from imagemodels.metrics import psnr
from imagemodels.operators import Blur, transfer_function
from imagemodels.selfcheck.compare import draws, expect, numbers, require
from imagemodels.selfcheck.verdict import selfcheck


@selfcheck
def laplace(f: Any) -> None:
    for y in (0.5, 2.0, -4.0):
        mode, mean = f(y)
        shrunk = np.sign(y) * max(abs(y) - 1, 0)
        require(
            abs(mode - shrunk) < 0.05, f"the MAP at y = {y} is not the mode"
        )
        up, down = (
            np.exp(-y) * special.ndtr(y - 1),
            np.exp(y) * special.ndtr(-y - 1),
        )
        expect(
            mean,
            y - (up - down) / (up + down),
            f"the MMSE at y = {y}",
            slips={"is the mode": shrunk},
        )


@selfcheck
def group_prox(f: Any) -> None:
    for z in torch.tensor([[3.0, -4], [0.3, 0.4], [0, 0]]).double():
        x = torch.tensor(numbers(f(z.clone(), 1.5)))
        require(x.shape == z.shape, "the result should have the shape of z")
        s = (z - x) / 1.5  # must be a subgradient of the norm at x
        fits = s.norm() <= 1 + 1e-6 and abs(s @ x - x.norm()) < 1e-6
        apart = torch.allclose(x, F.softshrink(z, 1.5))
        require(fits or not apart, "that shrinks each coordinate on its own")
        require(fits, f"the result for z = {z.tolist()} is not the minimiser")


@selfcheck
def sparse_solve(f: Any) -> None:
    A, y = (
        Blur(
            transfer_function(torch.tensor([[0.1, 1, 0.4]]).double(), (1, 9))
        ),
        draws(1, 9),
    )
    x = f(y, A, 0.3, 0.4, 400)
    require(
        numbers(x).shape == (1, 9), "the result should have the shape of y"
    )
    slope, used = A.adjoint(y - A(x)), x != 0
    require(used.any(), "the result is zero")
    pull = slope[used] * x[used].sign()
    require(
        pull.std() < 1e-3, "your limit is not a minimiser; check the gradient"
    )
    require(
        (pull - 0.3).abs().max() < 1e-3, "your limit is for another weight"
    )


@selfcheck
def restless(matrix: Any) -> None:
    D = numbers(matrix, "the denoiser")
    require(D.shape == (2, 2), "give a 2 × 2 matrix")
    require(np.linalg.norm(D, 2) <= 1 + 1e-9, "that matrix is expansive")
    step = D @ np.diag([0, 1])
    x = np.linalg.matrix_power(step, 10_000) @ np.ones(2)
    require(abs(step @ x - x).max() > 1e-3, "the iteration converges")


@selfcheck
def variance(f: Any) -> None:
    y, sigma = torch.linspace(-1, 1, 5).double(), 0.7
    found = f(lambda y, sigma: torch.tanh(y / sigma**2), y.clone(), sigma)
    expect(found, 1 - torch.tanh(y / sigma**2) ** 2, "the variance for X = ±1")
    found = f(lambda y, sigma: y / (1 + sigma**2), y.clone(), sigma)
    expect(found, [1 / (1 + sigma**-2)] * 5, "the variance for a Gaussian X")


@selfcheck
def conditioned(D: Any) -> None:
    truth = picture("rocket")[None, None, 200:296, 280:376]
    test = truth + 0.1 * torch.randn_like(truth)
    with torch.no_grad():
        shape = numbers(D(test, 0.1)).shape
        require(shape == test.shape, "D(y, sigma) should have the shape of y")
        require(
            psnr(D(test, 0.1), truth) > psnr(test, truth) + 2,
            "it hardly denoises at σ = 0.1",
        )
        moves = [(D(test, s) - test).norm() for s in (0.02, 0.15)]
        require(moves[0] < moves[1] / 2, "it does not heed σ")
