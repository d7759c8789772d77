"""Samplers of the posterior for ``y = A x + sigma_y z``.

Like those of :mod:`imagemodels.diffusion` they take any denoiser
``D(y, sigma)``, and run one chain for each item of the start ``x``.
"""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from imagemodels.operators import Operator
from imagemodels.pnp import Denoiser
from imagemodels.progress import steps_of


def pnp_ula(
    y: Tensor,
    A: Operator,
    D: Denoiser,
    x: Tensor,
    sigma_y: float,
    sigma: float,
    delta: float,
    steps: int,
    noise: Callable[[Tensor], Tensor] = torch.randn_like,
) -> Tensor:
    """Langevin steps of size ``delta``, with the denoiser at the level
    ``sigma``. A step below ``1 / (‖A‖²/sigma_y² + 1/sigma²)`` is safe, and
    a smooth prior allows more."""
    if min(sigma_y, sigma, delta) <= 0:
        raise ValueError("sigma_y, sigma and delta must be positive")
    for _ in steps_of("Langevin", steps):
        data = A.adjoint(y - A(x)) / sigma_y**2
        prior = (D(x, sigma) - x) / sigma**2
        x = x + delta * (data + prior) + (2 * delta) ** 0.5 * noise(x)
    return x


def annealed_langevin(
    y: Tensor,
    A: Operator,
    D: Denoiser,
    x: Tensor,
    sigma_y: float,
    sigmas: Sequence[float],
    deltas: Sequence[float],
    steps: int,
) -> Tensor:
    """:func:`pnp_ula` for ``steps`` steps at each of the falling levels
    ``sigmas``, with the step sizes ``deltas``."""
    for sigma, delta in zip(sigmas, deltas, strict=True):
        x = pnp_ula(y, A, D, x, sigma_y, float(sigma), float(delta), steps)
    return x


def guided(
    D: Denoiser, y: Tensor, A: Operator, sigma_y: float, spread: float = 0.0
) -> Denoiser:
    """Turn a denoiser for the prior into one for the posterior.
    With ``spread = 0``, ``ddpm`` then does diffusion posterior sampling.
    Otherwise ``y`` is allowed the uncertainty that is left about ``x`` if
    its pixels are independent, with the standard deviation ``spread``."""
    if sigma_y <= 0:
        raise ValueError("sigma_y must be positive")

    def denoise(x: Tensor, sigma: float) -> Tensor:
        with torch.enable_grad():
            x = x.detach().requires_grad_()
            clean = D(x, sigma)
            misfit = (A(clean) - y).square().sum() / 2
            (slope,) = torch.autograd.grad(misfit, x)
        left = spread**2 * sigma**2 / (spread**2 + sigma**2)
        return clean.detach() - sigma**2 * slope / (sigma_y**2 + left)

    return denoise
