"""Diffusion samplers, written for any denoiser ``D(y, sigma)``.

``D`` estimates ``x`` from ``y = x + sigma z``, for a batch of any shape.
Each sampler starts from the ``x`` that it is given: standard Gaussian noise.
"""

from collections.abc import Callable

import torch
from torch import Tensor

from imagemodels.pnp import Denoiser
from imagemodels.progress import steps_of


def schedule(steps: int = 1000, last: int = 1000) -> list[float]:
    """ᾱ in the linear schedule of Ho et al. (2020), at ``steps + 1``
    evenly spaced times from 0, where it is 1, to ``last``."""
    if not 1 <= steps <= last <= 1000:
        raise ValueError(f"need 1 ≤ steps ≤ last ≤ 1000, not {steps}, {last}")
    beta = torch.linspace(1e-4, 0.02, 1000, dtype=torch.float64)
    alpha_bar = [1.0, *torch.cumprod(1 - beta, 0).tolist()]
    return [alpha_bar[k * last // steps] for k in range(steps + 1)]


def predict(D: Denoiser, x: Tensor, alpha_bar: float) -> tuple[Tensor, Tensor]:
    """The clean image and the noise that ``D`` sees in a diffused ``x``."""
    signal, spread = alpha_bar**0.5, (1 - alpha_bar) ** 0.5
    clean = D(x / signal, spread / signal)
    return clean, (x - signal * clean) / spread


def ddpm(
    D: Denoiser,
    x: Tensor,
    steps: int = 1000,
    last: int = 1000,
    noise: Callable[[Tensor], Tensor] = torch.randn_like,
) -> Tensor:
    """Ancestral sampling, from ``x`` at the time ``last`` down to 0.
    ``noise(x)`` draws standard Gaussian noise of the shape of ``x``."""
    alpha_bar = schedule(steps, last)
    for k in steps_of("sampling", steps):
        t = steps - k
        alpha = alpha_bar[t] / alpha_bar[t - 1]
        _, eps = predict(D, x, alpha_bar[t])
        x = (x - (1 - alpha) / (1 - alpha_bar[t]) ** 0.5 * eps) / alpha**0.5
        if t > 1:
            x = x + (1 - alpha) ** 0.5 * noise(x)
    return x


def ddim(D: Denoiser, x: Tensor, steps: int = 50) -> Tensor:
    """Deterministic sampling: the start ``x`` decides the result."""
    alpha_bar = schedule(steps)
    for k in steps_of("sampling", steps):
        t = steps - k
        clean, eps = predict(D, x, alpha_bar[t])
        earlier = alpha_bar[t - 1]
        x = earlier**0.5 * clean + (1 - earlier) ** 0.5 * eps
    return x
