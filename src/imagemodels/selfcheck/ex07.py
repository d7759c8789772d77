"""Self-checks for the exercises of chapter 7."""

from typing import Any

import numpy as np
import torch
from scipy import stats

from imagemodels.selfcheck.compare import draws, expect, numbers, require
from imagemodels.selfcheck.verdict import selfcheck


@selfcheck
def realistic(f: Any) -> None:
    for s, sigma in ((1, 1), (2, 0.5)):
        c = np.linspace(0, s / np.hypot(s, sigma), 1001)
        added = s**2 - c**2 * (s**2 + sigma**2)
        errors = (1 - c) ** 2 * s**2 + c**2 * sigma**2 + added
        gain, d, mse = f(s, sigma)
        expect(
            gain,
            c[errors.argmin()],
            "the factor c",
            slips={"is Wiener's gain": s**2 / (s**2 + sigma**2)},
        )
        require(abs(d) < 1e-6, "a smaller d would do better")
        expect(mse, errors.min(), "the MSE")


@selfcheck
def averaging(of_four: Any, ceiling: Any) -> None:
    for found, K, name in (
        (of_four, 4, "four draws"),
        (ceiling, np.inf, "the mean"),
    ):
        gain = 10 * np.log10(2 / (1 + 1 / K))
        expect(
            found,
            26 + gain,
            f"the PSNR of {name}",
            5e-4,
            {
                "treats the whole error as averaging away": 26
                + 10 * np.log10(4)
            },
        )


@selfcheck
def observer(chance: Any) -> None:
    x = np.linspace(-9, 9, 18_001)
    larger = np.maximum(stats.norm.pdf(x), stats.norm.pdf(x, 0, 0.5**0.5))
    wanted = larger.sum() * (x[1] - x[0]) / 2
    expect(
        chance,
        wanted,
        "the probability",
        slips={"is the distance itself": 2 * wanted - 1},
    )


@selfcheck
def transport(f: Any) -> None:
    means, real = draws(50), draws(50).exp()
    moved = torch.tensor(numbers(f(means.clone(), real.clone())))
    expect(moved.sort().values, real.sort().values, "the set of values")
    require(
        torch.equal(moved.argsort(), means.argsort()),
        "the values are right, but not matched in order",
    )


@selfcheck
def paired(f: Any) -> None:
    old = 30 + 3 * draws(60).numpy()
    new = old + 0.2 + 0.1 * draws(60).numpy()
    low, high = numbers(f(new, old))
    require(
        high - low < 0.5, "the interval is far too wide; resample the pairs"
    )
    t_low, t_high = stats.ttest_rel(new, old).confidence_interval()
    expect((low + high) / 2, (t_low + t_high) / 2, "the centre", 0.03)
    expect(high - low, t_high - t_low, "the width", 0.12)


@selfcheck
def optimism(f: Any) -> None:
    for runs, spread in ((2, 1.0), (20, 0.05)):
        wanted = stats.norm.expect(
            lambda z, n=runs: n * z * stats.norm.cdf(z) ** (n - 1)
        )
        expect(
            f(runs, spread), spread * wanted, f"the gain for {runs} runs", 0.05
        )
