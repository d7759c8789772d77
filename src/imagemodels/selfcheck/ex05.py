"""Self-checks for the exercises of chapter 5."""

from typing import Any

import numpy as np
import torch
from scipy import stats

from imagemodels.selfcheck.compare import draws, expect
from imagemodels.selfcheck.verdict import selfcheck


@selfcheck
def linear_vae(f: Any) -> None:
    z = np.linspace(-9, 9, 9001)
    for x, w, sigma in ((0.9, 1.5, 0.7), (-2, 0.5, 1.2)):
        joint = (
            stats.norm.pdf(z) * stats.norm.pdf(x, w * z, sigma) * (z[1] - z[0])
        )
        centre = joint @ z / joint.sum()
        log_p, mean, variance = f(x, w, sigma)
        expect(log_p, np.log(joint.sum()), "log p(x)")
        expect(mean, centre, "the posterior mean")
        spread = joint @ (z - centre) ** 2 / joint.sum()
        expect(
            variance,
            spread,
            "the posterior variance",
            slips={"is a standard deviation": spread**0.5},
        )


@selfcheck
def explained(f: Any) -> None:
    images = draws(30, 4, 5) * torch.arange(5) + 3
    rows = images.flatten(1)
    values, raw = (
        torch.linalg.eigvalsh(C).flip(0) for C in (rows.T.cov(), rows.T @ rows)
    )
    slips = {
        "comes from images that were not centred": raw[:3].sum() / raw.sum()
    }
    slips["uses singular values, not their squares"] = (
        values[:3].sqrt().sum() / values.abs().sqrt().sum()
    )
    expect(
        f(images, 3), values[:3].sum() / values.sum(), "the share", slips=slips
    )


@selfcheck
def negative_elbo(f: Any) -> None:
    x, logits, mean, log_variance = (
        (draws(5, 12) > 0).double(),
        draws(5, 12),
        draws(5, 3),
        draws(5, 3),
    )
    laws = torch.distributions
    error = -laws.Bernoulli(logits=logits).log_prob(x)
    kl = laws.kl_divergence(
        laws.Normal(mean, (log_variance / 2).exp()), laws.Normal(0, 1)
    )
    slips = {
        "averages over pixels, where it should sum": error.mean()
        + kl.sum() / 5
    }
    slips["averages over the code, where it should sum"] = (
        error.sum() / 5 + kl.mean()
    )
    expect(
        f(x, logits, mean, log_variance),
        (error.sum() + kl.sum()) / 5,
        "the loss",
        slips=slips,
    )


@selfcheck
def variances(pathwise: Any, by_score: Any) -> None:
    eps, weights = np.polynomial.hermite_e.hermegauss(10)
    estimates = {
        "reparameterised": 2 * (1 + eps),
        "score": (1 + eps) ** 2 * eps,
    }
    for found, (name, g) in zip(
        (pathwise, by_score), estimates.items(), strict=True
    ):
        second = weights @ g**2 / weights.sum()
        expect(
            found,
            second - 4,
            f"the variance of the {name} estimate",
            slips={"is a second moment": second},
        )


@selfcheck
def best_weight(f: Any) -> None:
    w = np.linspace(0, 4, 40_001)
    for variance, sigma in ((4.0, 0.5), (2.0, 1.2), (0.5, 1.0)):
        total = w**2 + sigma**2
        best = w[(np.log(total) + variance / total).argmin()]
        expect(
            f(variance, sigma),
            best,
            f"the weight for {variance, sigma}",
            slips={"is the square of the weight": best**2},
        )
