"""Self-checks for the exercises of chapter 6."""

from typing import Any

import numpy as np
import torch

from imagemodels.selfcheck.compare import draws, expect, numbers, require
from imagemodels.selfcheck.verdict import selfcheck


@selfcheck
def three_points(best: Any, js: Any, value: Any) -> None:
    p, q = np.array([1 / 2, 1 / 2, 0]), np.array([1 / 4, 1 / 4, 1 / 2])
    t = np.linspace(1e-9, 1 - 1e-9, 30_001)[:, None]
    terms = p * np.log(t) + q * np.log1p(-t)
    D, V = t[terms.argmax(0), 0], terms.max(0).sum()
    expect(
        best, D, "the discriminator", slips={"scores fakes, not data": 1 - D}
    )
    JS = V / 2 + np.log(2)
    expect(js, JS, "the divergence", slips={"is in bits": JS / np.log(2)})
    expect(value, V, "the value")


@selfcheck
def look_ahead(growth: Any, step: Any) -> None:
    h = 0.3
    plain = np.array([[1, -h], [h, 1]])
    expect(
        growth(h),
        np.linalg.norm(plain, 2),
        "the growth",
        slips={"is that of the squared distance": np.linalg.det(plain)},
    )
    ahead = plain @ [1, 2]
    wanted = [1, 2] + (plain - np.eye(2)) @ ahead
    expect(
        step(1.0, 2.0, h),
        wanted,
        "the step",
        slips={
            "starts from the point ahead": plain @ ahead,
            "does not look ahead": ahead,
        },
    )


@selfcheck
def penalty(f: Any) -> None:
    w = torch.tensor([3.0, 4.0], requires_grad=True)
    value = f(lambda x: x @ w, torch.randn(9, 2), torch.randn(9, 2))
    expect(
        value,
        16,
        "the penalty of a linear critic",
        slips={"takes one norm for the whole batch": 14**2},
    )
    require(value.requires_grad, "no gradient reaches the critic")
    expect(torch.autograd.grad(value, w)[0], [4.8, 6.4], "its gradient")
    ends = torch.full((20_000, 2), 2**0.5)
    value = f(lambda x: x.square().sum(1) / 2, ends, -ends)
    expect(value, 1 / 3, "the penalty of a curved critic", 0.05)


@selfcheck
def impostor(f: Any) -> None:
    real = draws(200, 3) @ draws(3, 3) + 1
    fake = torch.tensor(numbers(f(real)))
    require(
        fake.ndim == 2 and fake.shape[1] == 3, "return rows like the real ones"
    )
    require(
        len(fake.unique(dim=0)) <= 6, "there are more than 2d distinct rows"
    )
    expect(fake.mean(0), real.mean(0), "the mean")
    expect(fake.T.cov(), real.T.cov(), "the covariance", 0.02)


@selfcheck
def reweight(f: Any) -> None:
    p, q = torch.tensor([0.6, 0.3, 0.1]), torch.tensor([0.2, 0.2, 0.6])
    D = p / (p + q)
    weights = torch.tensor(numbers(f(D.logit())))
    require(weights.shape == (3,), "return one weight for each logit")
    expect(
        q * weights / (q * weights).sum(),
        p,
        "the reweighted law",
        slips={"uses D itself as the weight": q * D / (q * D).sum()},
    )
