"""The forward operators, their adjoints and their data steps."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from functools import partial

import torch
import torch.nn.functional as F
from scipy.fft import next_fast_len
from torch import Tensor
from torch.fft import irfft2, rfft2

from imagemodels.borders import mirror
from imagemodels.conjugate_gradients import conjugate_gradients
from imagemodels.fourier import (
    filter_by_half,
    fourier_filter,
    frequencies,
    gaussian_kernel,
    gaussian_transfer,
    half_spectrum,
    laplacian_symbol,
    shake_kernel,
    transfer_function,
)
from imagemodels.inputs import (
    ARRAY,
    PLANES,
    WEIGHTS,
    all_finite,
    as_kernel,
    checked,
)

__all__ = [
    "Operator",
    "Identity",
    "Blur",
    "CroppedBlur",
    "Downsample",
    "Mask",
    "data_step_for",
    "normal_map",
    "fourier_filter",
    "frequencies",
    "gaussian_kernel",
    "gaussian_transfer",
    "laplacian_symbol",
    "shake_kernel",
    "transfer_function",
]


class Operator(ABC):
    """A linear map ``A`` from images to observations."""

    @abstractmethod
    def __call__(self, x: Tensor) -> Tensor:
        """``A x``, the observation without noise.

        Args:
            x: Images of shape ``(..., H, W)``.
        """

    @abstractmethod
    def adjoint(self, y: Tensor) -> Tensor:
        """``Aᵀ y``, which has the shape of an image.

        Args:
            y: An observation, with the shape of ``A(x)``.
        """

    @abstractmethod
    def data_step(self, z: Tensor, y: Tensor, rho: float) -> Tensor:
        """The minimiser of ``‖A x - y‖² + rho ‖x - z‖²``.

        Args:
            z: The image that the result should stay near.
            y: An observation, with the shape of ``A(z)``.
            rho: How strongly the result is held near ``z``. It is positive,
                and typically between 0.001 and 1.
        """


class Identity(Operator):
    """Denoising: ``A x = x``."""

    @checked(x=ARRAY)
    def __call__(self, x: Tensor) -> Tensor:
        return x

    def adjoint(self, y: Tensor) -> Tensor:
        return self(y)

    @checked(z=ARRAY, y=ARRAY)
    def data_step(self, z: Tensor, y: Tensor, rho: float) -> Tensor:
        return z + (y - z) / (1 + rho)


class _Filters:
    """The filters that an operator derives from its kernel. A solver asks for
    the same ones at every step, so the latest of each kind is kept."""

    def __init__(self) -> None:
        self._kept: dict[str, tuple[Hashable, Tensor, Tensor]] = {}

    def get(
        self,
        kind: str,
        source: Tensor,
        x: Tensor,
        make: Callable[[], Tensor],
        rho: float | Tensor = 0.0,
    ) -> Tensor:
        # What is being differentiated must be computed afresh.
        if source.requires_grad or isinstance(rho, Tensor):
            return make()
        if torch.is_inference_mode_enabled() or source.is_inference():
            return make()
        key = id(source), source._version, x.shape[-2:], x.dtype, x.device, rho
        if kind not in self._kept or self._kept[kind][0] != key:
            self._kept[kind] = key, source, make()
        return self._kept[kind][2]


def _power(half: Tensor) -> Tensor:
    return half.real**2 + half.imag**2


class Blur(Operator):
    """Deblurring with periodic borders: a circular convolution.

    A photograph is not periodic, so use :class:`CroppedBlur` for a real one.

    Args:
        transfer: The transfer function ``(H, W)`` of the kernel, from
            :func:`transfer_function` or :func:`gaussian_transfer`.
    """

    @checked(transfer=ARRAY)
    def __init__(self, transfer: Tensor) -> None:
        self.transfer, self._filters = transfer, _Filters()

    def _half(self, x: Tensor) -> Tensor:
        k = self.transfer
        return self._filters.get("blur", k, x, lambda: half_spectrum(k, x))

    @checked(x=PLANES)
    def __call__(self, x: Tensor) -> Tensor:
        return filter_by_half(x, self._half(x))

    @checked(y=PLANES)
    def adjoint(self, y: Tensor) -> Tensor:
        return filter_by_half(y, self._half(y).conj())

    @checked(z=PLANES, y=PLANES)
    def data_step(self, z: Tensor, y: Tensor, rho: float) -> Tensor:
        return self._data_step(z, rfft2(y), rho)

    def _data_step(self, z: Tensor, y_hat: Tensor, rho: float) -> Tensor:
        k = self._half(z)
        gain = self._filters.get(
            "gain", self.transfer, z, lambda: k.conj() / (_power(k) + rho), rho
        )
        residual = torch.addcmul(y_hat, k, rfft2(z), value=-1)
        return irfft2(residual.mul_(gain), z.shape[-2:]).add_(z)


class CroppedBlur(Operator):
    """Deblurring with real borders: a convolution, then a crop to the frame.

    A pixel near the border of a blurred photograph receives light from
    outside the frame. The unknown image is therefore larger than the
    observation, by ``h - 1`` rows and ``w - 1`` columns. Every solver returns
    that larger image, and :meth:`crop` cuts it to the frame.

    Args:
        kernel: The blur kernel ``(h, w)``, with its centre at
            ``(h // 2, w // 2)``. It is scaled to have the sum 1.
        steps: The data step has no closed form, and takes at most this many
            conjugate gradient iterations.
        tolerance: Those iterations stop when their residual has fallen to
            this fraction of its first value.
    """

    def __init__(
        self, kernel: Tensor, steps: int = 12, tolerance: float = 0.01
    ) -> None:
        self.kernel = as_kernel(kernel)
        self.steps, self.tolerance = steps, tolerance
        self._filters = _Filters()

    @property
    def _margins(self) -> tuple[int, int, int, int]:
        h, w = self.kernel.shape
        return (h - 1) // 2, h // 2, (w - 1) // 2, w // 2

    @checked(half="keep", x=PLANES)
    def crop(self, x: Tensor) -> Tensor:
        """The part of an image that lies inside the frame.

        Args:
            x: Images of shape ``(..., H + h - 1, W + w - 1)``.
        """
        (top, bottom, left, right), (rows, columns) = (
            self._margins,
            x.shape[-2:],
        )
        if rows <= top + bottom or columns <= left + right:
            raise ValueError(
                f"a kernel of shape {tuple(self.kernel.shape)} does not fit "
                f"an image of {rows}×{columns} pixels"
            )
        return x[..., top : rows - bottom, left : columns - right]

    @checked(half="keep", y=PLANES)
    def extend(self, y: Tensor) -> Tensor:
        """Mirror an observation to the size of the unknown, as a first guess.

        Args:
            y: Observations of shape ``(..., H, W)``.
        """
        return mirror(y, *self._margins)

    def _half(self, x: Tensor) -> Tensor:
        def make() -> Tensor:
            transfer = transfer_function(self.kernel.to(x), x.shape)
            return half_spectrum(transfer, x)

        return self._filters.get("blur", self.kernel, x, make)

    def _on_grid(self, x: Tensor) -> Tensor:
        """Add zeros until the FFT is fast. No pixel of the frame sees them."""
        rows, columns = (next_fast_len(n, real=True) - n for n in x.shape[-2:])
        return F.pad(x, (0, columns, 0, rows))

    @checked(x=PLANES)
    def __call__(self, x: Tensor) -> Tensor:
        grid, (rows, columns) = self._on_grid(x), x.shape[-2:]
        blurred = filter_by_half(grid, self._half(grid))
        return self.crop(blurred[..., :rows, :columns])

    @checked(y=PLANES)
    def adjoint(self, y: Tensor) -> Tensor:
        top, bottom, left, right = self._margins
        x = F.pad(y, (left, right, top, bottom))
        grid, (rows, columns) = self._on_grid(x), x.shape[-2:]
        blurred = filter_by_half(grid, self._half(grid).conj())
        return blurred[..., :rows, :columns]

    @checked(z=PLANES, y=PLANES)
    def data_step(self, z: Tensor, y: Tensor, rho: float) -> Tensor:
        if self.crop(z).shape[-2:] != y.shape[-2:]:
            raise ValueError(
                f"the image has shape {tuple(z.shape)} and the observation "
                f"{tuple(y.shape)}, but with real borders the image must be "
                "larger by the size of the kernel. Start from A.extend(y)."
            )
        # The result is z + Aᵀ w, where (A Aᵀ + rho) w = y - A z. On the grid,
        # A Aᵀ + rho is a filter followed by a crop, and the inverse of that
        # filter is a good preconditioner.
        grid, (rows, columns) = self._on_grid(z), y.shape[-2:]
        symbol = _power(self._half(grid)) + rho

        def filtered(gain: Tensor) -> Callable[[Tensor], Tensor]:
            size, gain = grid.shape[-2:], gain.to(gain.dtype.to_complex())
            return lambda w: irfft2(rfft2(w, size).mul_(gain), size)[
                ..., :rows, :columns
            ]

        w = conjugate_gradients(
            filtered(symbol),
            y - self(z),
            self.steps,
            self.tolerance,
            filtered(1 / symbol),
        )
        return z + self.adjoint(w)


class Downsample(Operator):
    """Super-resolution: a periodic blur, then one pixel in ``factor``.

    Args:
        transfer: The transfer function ``(H, W)`` of the blur, at the size of
            the high-resolution image.
        factor: The scale factor, such as 2 or 4. It must divide H and W.
    """

    @checked(transfer=ARRAY)
    def __init__(self, transfer: Tensor, factor: int) -> None:
        height, width = transfer.shape
        if factor < 1 or height % factor or width % factor:
            raise ValueError(
                f"the factor {factor} must divide the size {height}×{width}"
            )
        self.blur, self.factor = Blur(transfer), factor
        # A Aᵀ is a convolution on the coarse grid. By the aliasing formula
        # its eigenvalues are |k̂|², averaged over frequencies that fold.
        power = transfer.abs().square()
        self.folded = power.reshape(
            factor, height // factor, factor, width // factor
        ).mean((0, 2))

    def __call__(self, x: Tensor) -> Tensor:
        return self.blur(x)[..., :: self.factor, :: self.factor]

    @checked(y=PLANES)
    def adjoint(self, y: Tensor) -> Tensor:
        s = self.factor
        spread = y.new_zeros(*y.shape[:-2], s * y.shape[-2], s * y.shape[-1])
        spread[..., ::s, ::s] = y
        return self.blur.adjoint(spread)

    @checked(z=PLANES, y=PLANES)
    def data_step(self, z: Tensor, y: Tensor, rho: float) -> Tensor:
        residual = fourier_filter(y - self(z), 1 / (self.folded + rho))
        return z + self.adjoint(residual)


class Mask(Operator):
    """Inpainting: keep the known pixels, and set the others to zero.

    Args:
        mask: 1 or ``True`` at the known pixels, and 0 at the missing ones. Its
            shape is ``(H, W)``, or any that broadcasts to the image's.
    """

    @checked(mask=WEIGHTS)
    def __init__(self, mask: Tensor) -> None:
        self.mask = mask

    def _weights(self, x: Tensor) -> Tensor:
        sides = zip(self.mask.shape[::-1], x.shape[::-1], strict=False)
        if any(m != n and 1 not in (m, n) for m, n in sides):
            raise ValueError(
                f"the mask has shape {tuple(self.mask.shape)} and the image "
                f"{tuple(x.shape)}. They must have the same size, and the "
                "image must not have its channels last."
            )
        return self.mask.to(x)

    @checked(x=ARRAY)
    def __call__(self, x: Tensor) -> Tensor:
        m = self._weights(x)
        # A missing pixel may hold NaN, and 0 times NaN would be NaN.
        return m * (x if all_finite(x) else torch.where(m == 0, 0, x))

    def adjoint(self, y: Tensor) -> Tensor:
        return self(y)

    @checked(z=ARRAY, y=ARRAY)
    def data_step(self, z: Tensor, y: Tensor, rho: float) -> Tensor:
        m = self._weights(z)
        return z + (self(y) - m * m * z) / (m * m + rho)


@checked(y=PLANES)
def data_step_for(
    A: Operator, y: Tensor, rho: float
) -> Callable[[Tensor], Tensor]:
    """The map from ``z`` to ``A.data_step(z, y, rho)``, for use in a loop.

    For a periodic blur, it transforms ``y`` only once.

    Args:
        A: The forward operator, such as a blur or a mask.
        y: The observation ``(..., H, W)``.
        rho: The positive weight of the data step, such as 0.1.
    """
    if type(A) is Blur:  # A subclass may have another data step.
        return partial(A._data_step, y_hat=rfft2(y), rho=rho)
    return lambda z: A.data_step(z, y, rho)


def normal_map(A: Operator) -> Callable[[Tensor], Tensor]:
    """The map from ``x`` to ``Aᵀ A x``. A periodic blur needs only one filter.

    Args:
        A: The forward operator, such as a blur or a mask.
    """
    if type(A) is not Blur:  # A subclass may be more than a filter.
        return lambda x: A.adjoint(A(x))

    def filtered(x: Tensor) -> Tensor:
        k = A._half(x)
        power = A._filters.get("power", A.transfer, x, lambda: k * k.conj())
        return filter_by_half(x, power)

    return filtered
