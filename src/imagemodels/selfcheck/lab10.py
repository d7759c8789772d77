"""Self-checks for lab 10."""

from typing import Any

import numpy as np
import torch
from scipy import stats
from torch import nn

from imagemodels.selfcheck.compare import draws, expect, numbers, require
from imagemodels.selfcheck.verdict import selfcheck


@selfcheck
def wasserstein(f: Any) -> None:
    a, b = torch.randn(3000), 1.5 * torch.randn(4100).abs()
    slips = {
        "is only the gap between the means": (a.mean() - 0.1 * b.mean()).abs()
    }
    expect(
        f(a, 0.1 * b),
        stats.wasserstein_distance(a, 0.1 * b),
        "the distance",
        0.02,
        slips,
    )


@selfcheck
def contrasts(f: Any) -> None:
    x = draws(2, 1, 8, 12)
    wanted = [
        b.std(correction=0)
        for image in x
        for row in image[0].split(4)
        for b in row.split(4, 1)
    ]
    found = numbers(f(x))
    require(
        found.shape == (12,),
        "return one value for each block, in a flat tensor",
    )
    right = np.sort(numbers(wanted))
    expect(
        np.sort(found),
        right,
        "the set of contrasts",
        slips={"holds variances": right**2},
    )


@selfcheck
def interpolate(f: Any) -> None:
    a, b = nn.Linear(2, 3), nn.Linear(2, 3)
    kept = [net.weight.detach().clone() for net in (a, b)]
    mixed = f(a, b, 0.25)
    require(
        torch.equal(a.weight, kept[0]) and torch.equal(b.weight, kept[1]),
        "one of the two networks has been changed; work on a copy",
    )
    require(isinstance(mixed, nn.Module), "return a network, not a function")
    slips = {"has t and 1 - t exchanged": a.weight.lerp(b.weight, 0.75)}
    expect(
        mixed.weight, a.weight.lerp(b.weight, 0.25), "the weight", slips=slips
    )
    expect(mixed.bias, a.bias.lerp(b.bias, 0.25), "the bias")


@selfcheck
def undominated(f: Any) -> None:
    points = {
        "a": (1, 5),
        "b": (2, 2),
        "c": (3, 3),
        "d": (5, 1),
        "e": (2, 4),
        "f": (2, 2),
    }
    found = set(f(points))
    require(
        found >= {"a", "b", "d", "f"}, "a method that nothing beats is missing"
    )
    require(found <= {"a", "b", "d", "f"}, "a dominated method is still there")


@selfcheck
def sign_flips(f: Any) -> None:
    gains = draws(8) + 0.6
    for values in (gains, gains.abs()):
        test = stats.permutation_test(
            (values.numpy(),),
            np.mean,
            permutation_type="samples",
            alternative="greater",
        )
        expect(
            f(values),
            test.pvalue,
            "the p-value",
            slips={
                "leaves out the signs that were observed": test.pvalue
                - 1 / 256,
                "is two-sided": 2 * test.pvalue,
            },
        )
