"""Gaussian mixtures, for which the ideal denoiser is known exactly."""

from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass(frozen=True)
class Mixture:
    """``Σ weights[k] N(means[k], std² I)``, with ``means`` of shape
    ``(K, ...)``. With ``std = 0`` it is the law of a finite training set."""

    weights: Tensor
    means: Tensor
    std: float

    def sample(self, count: int) -> Tensor:
        x = self.means[torch.multinomial(self.weights, count, True)]
        return x + self.std * torch.randn_like(x)

    def denoise(self, y: Tensor, sigma: float) -> Tensor:
        """``E[X | X + sigma Z = y]``, for each item of a batch."""
        means, variance = self.means.flatten(1), self.std**2 + sigma**2
        # -‖y - mean‖² / 2, less the term that all components share
        fits = y.flatten(1) @ means.T - means.square().sum(1) / 2
        shares = torch.softmax(self.weights.log() + fits / variance, 1)
        centre = (shares @ means).view_as(y)
        return centre + self.std**2 / variance * (y - centre)

    def shares(self, x: Tensor) -> Tensor:
        """The fraction of the batch ``x`` that is nearest to each mean."""
        nearest = torch.cdist(x.flatten(1), self.means.flatten(1)).argmin(1)
        return nearest.bincount(minlength=len(self.means)).double() / len(x)


def three_modes() -> Mixture:
    """The book's prior in the plane, in float64."""
    weights = torch.tensor([0.5, 0.3, 0.2], dtype=torch.float64)
    means = torch.tensor([[-2, 0], [2, 1], [0, -2.5]], dtype=torch.float64)
    return Mixture(weights, means, std=0.4)
