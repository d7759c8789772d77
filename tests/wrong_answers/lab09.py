from torch import nn

from imagemodels.gan import gradient_penalty
from imagemodels.selfcheck import lab09 as check

WRONG = [
    (check.coverage, lambda x, c: (3, 0.9), "too few"),
    (
        check.clip,
        lambda net, c: [p.clamp(-c, c) for p in net.parameters()],
        "in place",
    ),
    (check.spectral, nn.Linear, "too large"),
    (
        check.real_penalty,
        lambda D, real: gradient_penalty(D, real, real),
        "towards 1",
    ),
]
