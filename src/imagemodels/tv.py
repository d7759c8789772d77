"""Total variation (TV), with forward differences and Neumann borders."""

from torch import Tensor

from imagemodels.differences import (
    clip_length,
    divergence,
    gradient,
    magnitude,
)
from imagemodels.inputs import IMAGE, OBSERVATION, checked, in_units_of
from imagemodels.operators import Operator, data_step_for
from imagemodels.progress import steps_of

__all__ = [
    "chambolle",
    "clip_length",
    "divergence",
    "gradient",
    "magnitude",
    "total_variation",
    "tv_denoise",
    "tv_restore",
]


@checked(half="widen", x=IMAGE)
def total_variation(x: Tensor) -> Tensor:
    """The sum of the gradient's lengths, for each image.

    Args:
        x: Images of shape ``(..., H, W)``.
    """
    return magnitude(gradient(x)).sum((-2, -1))


@checked(y=in_units_of("weight"))
def chambolle(
    y: Tensor, weight: float, steps: int = 100, tau: float = 1 / 4
) -> Tensor:
    """Minimise ``½‖x - y‖² + weight TV(x)`` by Chambolle's iteration.

    Args:
        y: Noisy images ``(..., H, W)`` in [0, 1].
        weight: The strength of the smoothing, which must be positive. About
            0.8 times the noise level is best: 0.08 for sigma = 0.1.
        steps: The number of iterations. A larger weight needs more.
        tau: The step size. The iteration is proved to converge for
            tau ≤ 1/8, and is seen to converge for tau ≤ 1/4.
    """
    p, target = y.new_zeros(2, *y.shape), y / weight
    for _ in steps_of("TV", steps):
        g = gradient(divergence(p).sub_(target).mul_(tau))
        p.add_(g).div_(magnitude(g).add_(1))
    return y - weight * divergence(p)


@checked(y=in_units_of("weight"))
def tv_denoise(
    y: Tensor, weight: float, steps: int = 40, tau: float | None = None
) -> Tensor:
    """Minimise ``½‖x - y‖² + weight TV(x)``.

    This solves the same dual problem as :func:`chambolle`, by projected
    gradient steps with momentum (Beck and Teboulle, 2009). It needs less than
    half as many steps for the same accuracy.

    Args:
        y: Noisy images ``(..., H, W)`` in [0, 1].
        weight: The strength of the smoothing. About 0.8 times the noise level
            is best: 0.08 for sigma = 0.1. With 0 the image is not changed.
        steps: The number of iterations. A larger weight needs more.
        tau: Give a step size, such as 1/8, to use :func:`chambolle` instead.
    """
    if weight < 0:
        raise ValueError("the weight must not be negative")
    if weight == 0:
        return y.clone()
    if tau is not None:
        return chambolle(y, weight, steps, tau)
    p = ahead = y.new_zeros(2, *y.shape)
    target = y / (-8 * weight)  # the step size is 1/8
    for k in steps_of("TV", steps):
        g = gradient(target.add(divergence(ahead), alpha=1 / 8))
        previous, p = p, clip_length(g.add_(ahead))
        ahead = previous.lerp(p, 1 + k / (k + 3))  # beyond p, by the momentum
    return y - weight * divergence(p)


@checked(y=OBSERVATION)
def tv_restore(
    y: Tensor, A: Operator, weight: float, steps: int = 300
) -> Tensor:
    """Minimise ``½‖A x - y‖² + weight TV(x)`` by Chambolle-Pock.

    Args:
        y: The observation ``(..., H, W)``, in [0, 1].
        A: The forward operator, such as a blur or a mask.
        weight: The strength of the smoothing, which must be positive. For
            deblurring with a noise level of 0.01, about 0.001.
        steps: The number of iterations.
    """
    if weight <= 0:
        raise ValueError("the weight must be positive")
    tau = 0.02 / weight  # any value converges; this suits [0, 1]
    eta = 1 / (8 * tau)
    data_step = data_step_for(A, y, 1 / tau)  # z -> A.data_step(z, y, 1 / tau)
    x = x_bar = A.adjoint(y)
    q = x.new_zeros(2, *x.shape)
    for _ in steps_of("TV", steps):
        q = clip_length(gradient(eta * x_bar).add_(q), weight)
        x_new = data_step(divergence(q).mul_(tau).add_(x))
        x, x_bar = x_new, x.lerp(x_new, 2)  # 2 x_new - x
    return x
