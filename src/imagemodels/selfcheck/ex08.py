"""Self-checks for the exercises of chapter 8."""

from typing import Any

import numpy as np
import torch
from scipy import stats
from torch import Tensor

from imagemodels.diffusion import ddim
from imagemodels.mixture import three_modes
from imagemodels.selfcheck.compare import draws, expect, numbers, require
from imagemodels.selfcheck.verdict import selfcheck


@selfcheck
def gaussian_diffusion(f: Any) -> None:
    for alpha_bar, s in ((0.3, 2.0), (0.9, 0.5)):
        mix = np.array([s * alpha_bar**0.5, (1 - alpha_bar) ** 0.5])
        variance, score, noise = f(alpha_bar, s)
        expect(variance, mix @ mix, "the variance")
        expect(score, -1 / (mix @ mix), "the slope of the score")
        expect(noise, mix[1] / (mix @ mix), "the slope of the noise predictor")


@selfcheck
def reverse_mean(f: Any) -> None:
    x, now, before = draws(6), 0.3, 0.5
    # For data N(0, 4), each conditional mean is a regression.
    v_now, v_before = 3 * now + 1, 3 * before + 1
    eps, wanted = (
        (1 - now) ** 0.5 / v_now * x,
        (now / before) ** 0.5 * v_before / v_now * x,
    )
    slips = {"still has ᾱ where it needs α": wanted / before**0.5}
    expect(f(x, eps, now, before), wanted, "the mean", slips=slips)


@selfcheck
def invert(f: Any) -> None:
    prior = three_modes()
    x = prior.sample(40)
    code = torch.as_tensor(f(prior.denoise, x.clone(), 300))
    require(
        numbers(code).shape == x.shape, "the code should have the shape of x"
    )
    error = (ddim(prior.denoise, code, 300) - x).norm(dim=1).median()
    require(error < 0.05, "DDIM does not take your code back to the image")


@selfcheck
def blindness(f: Any) -> None:
    for sigma in (1.5, 3.0):
        y = np.linspace(-30, 30, 20_001)
        bumps = stats.norm.pdf(y, [[-3], [3]], sigma)
        gaps = np.gradient(
            np.log([0.5, 0.5] @ bumps) - np.log([0.9, 0.1] @ bumps), y
        )
        expect(
            f(sigma),
            bumps.mean(0) @ gaps**2 * (y[1] - y[0]),
            f"the value at σ = {sigma}",
            0.03,
        )


@selfcheck
def acceptance(f: Any) -> None:
    x, new, delta = draws(8), draws(8), 0.7

    def flux(a: Tensor, b: Tensor) -> Tensor:
        move = stats.norm.pdf(b, a - delta * a**3, (2 * delta) ** 0.5)
        return (-(a**4) / 4).exp() * torch.tensor(move)

    found = f(lambda x: -(x**4) / 4, lambda x: -(x**3), x, new, delta)
    plain = ((x**4 - new**4) / 4).exp().clamp(max=1)
    expect(
        found,
        (flux(new, x) / flux(x, new)).clamp(max=1),
        "the probability",
        slips={"treats the proposal as symmetric": plain},
    )


@selfcheck
def annealed(f: Any) -> None:
    x = torch.tensor(numbers(f(1.0, 2000)))
    require(
        x.shape == (2000, 2), "return one row of two numbers for each chain"
    )
    upper = x[:, 1] > -0.75
    expect(upper.double().mean(), 0.61, "the weight of the upper mode", 0.08)
    expect(x[upper, 0].mean(), 1.61, "the mean of x₁ in the upper mode", 0.04)
    expect(x[upper, 1].std(), 0.41, "the spread of x₂ in the upper mode", 0.12)
    share = (numbers(f(0.6, 2000))[:, 1] > -0.75).mean()
    require(
        abs(share - 0.32) < 0.06,
        "at y = 0.6 the weight is not that of this schedule",
    )
