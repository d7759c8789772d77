import numpy as np
import pytest
import torch
from helpers import dense, randn
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import ndimage, signal

from imagemodels import operators as op
from imagemodels.borders import mirror

sides = st.integers(3, 9)


def each_operator(height, width, factor):
    shape = (height * factor, width * factor)
    transfer = op.transfer_function(randn(3, 2, seed=1), shape)
    return shape, [
        op.Identity(),
        op.Blur(transfer),
        op.Downsample(transfer, factor),
        op.Mask(randn(*shape, seed=2) > 0),
        op.CroppedBlur(randn(2, 3, seed=4).abs(), steps=200, tolerance=0),
    ]


@given(sides, sides, st.integers(1, 3), st.integers(0, 99))
def test_adjoints(height, width, factor, seed):
    shape, operators = each_operator(height, width, factor)
    x = randn(2, *shape, seed=seed)
    for A in operators:
        v = randn(*A(x).shape, seed=seed + 1)
        assert_allclose((A(x) * v).sum(), (x * A.adjoint(v)).sum(), atol=1e-9)


@given(st.integers(3, 4), st.integers(3, 5), st.integers(1, 3))
def test_data_steps_solve_the_normal_equations(height, width, factor):
    shape, operators = each_operator(height, width, factor)
    z, rho = randn(*shape), 0.3
    for A in operators:
        M, y = dense(A, shape).numpy(), randn(*A(z).shape, seed=3)
        expected = np.linalg.solve(
            M.T @ M + rho * np.eye(z.numel()),
            M.T @ y.flatten().numpy() + rho * z.flatten().numpy(),
        )
        assert_allclose(A.data_step(z, y, rho).flatten(), expected, atol=1e-9)


@given(st.integers(5, 12), st.integers(5, 12), *2 * [st.integers(1, 5)])
def test_blur_is_scipys_convolution(height, width, h, w):
    x, kernel = randn(height, width), randn(h, w, seed=1)
    A = op.Blur(op.transfer_function(kernel, x.shape))
    assert_allclose(A(x), ndimage.convolve(x, kernel, mode="wrap"), atol=1e-12)


@given(st.integers(5, 23), st.integers(5, 23), *2 * [st.integers(1, 5)])
def test_real_borders_are_scipys_valid_convolution(height, width, h, w):
    x, kernel = randn(height, width), randn(h, w, seed=1).abs()
    kernel /= kernel.sum()
    A = op.CroppedBlur(3 * kernel)
    assert_allclose(A(x), signal.convolve2d(x, kernel, "valid"), atol=1e-12)
    periodic = op.Blur(op.transfer_function(kernel, x.shape))
    assert_allclose(A(x), A.crop(periodic(x)), atol=1e-12)
    assert torch.equal(A.crop(A.extend(x)), x)


def test_any_transfer_function_gives_the_real_part():
    x, transfer = randn(2, 6, 7), torch.complex(*randn(2, 6, 7, seed=1))
    expected = np.fft.ifft2(transfer.numpy() * np.fft.fft2(x)).real
    assert_allclose(op.fourier_filter(x, transfer), expected, atol=1e-12)


def test_a_blur_follows_changes_of_its_transfer_function():
    x, A = randn(6, 7), op.Blur(op.gaussian_transfer(1, (6, 7)))
    before = A(x)
    A.transfer.mul_(2)
    assert_allclose(A(x), 2 * before)
    A.transfer = A.transfer / 4
    assert_allclose(A(x), before / 2)
    A.transfer.requires_grad_()
    for _ in range(2):
        A.data_step(x, before, 0.1).square().sum().backward()
    assert A.transfer.grad.abs().max() > 0


def test_nan_under_a_mask_is_ignored():
    A, y = (
        op.Mask(torch.tensor([[True, False]])),
        torch.tensor([[1, torch.nan]]),
    )
    assert A.adjoint(y).tolist() == [[1, 0]]
    assert A.data_step(torch.tensor([[3.0, 5]]), y, 1).tolist() == [[2, 5]]


def test_downsampling_keeps_the_first_of_each_block():
    x, kernel = randn(9, 12), randn(3, 3, seed=1)
    A = op.Downsample(op.transfer_function(kernel, x.shape), 3)
    assert_allclose(A(x), ndimage.convolve(x, kernel, mode="wrap")[::3, ::3])


def test_both_gaussians_are_scipys():
    x = randn(31, 40)
    expected = ndimage.gaussian_filter(x, 2, mode="wrap", radius=12)
    sampled = op.transfer_function(op.gaussian_kernel(2, 25), x.shape)
    assert_allclose(op.Blur(sampled)(x), expected, atol=1e-12)
    exact = op.gaussian_transfer(2, x.shape)
    assert_allclose(op.Blur(exact)(x), expected, atol=1e-7)


@pytest.mark.parametrize("device", ["cpu", "meta"])
def test_operators_keep_dtype_and_device(device):
    shape, operators = each_operator(3, 4, 2)
    x = torch.rand(2, 1, *shape, device=device)
    for A in operators:
        for out in (A.adjoint(A(x)), A.data_step(x, A(x), 1.0)):
            assert (out.dtype, out.device) == (x.dtype, x.device)


def test_a_huge_rho_leaves_the_image_where_it_is():
    shape, operators = each_operator(3, 4, 2)
    z = 1 + torch.rand(shape)
    for A in operators:
        assert_allclose(A.data_step(z, 0 * A(z), 1e60), z)


def test_sizes_that_do_not_fit_are_refused():
    with pytest.raises(ValueError, match="does not fit"):
        op.transfer_function(randn(5, 5), (4, 8))
    with pytest.raises(ValueError, match="does not fit"):
        op.CroppedBlur(torch.ones(5, 5))(randn(4, 8))
    with pytest.raises(ValueError, match="A.extend"):
        op.CroppedBlur(torch.ones(3, 3)).data_step(randn(8, 8), randn(8, 8), 1)
    with pytest.raises(ValueError, match="must divide"):
        op.Downsample(op.gaussian_transfer(1, (9, 8)), 2)
    with pytest.raises(ValueError, match="the image has shape"):
        op.Blur(op.gaussian_transfer(1, (8, 8)))(randn(1, 8))


@given(st.integers(1, 5), st.lists(st.integers(0, 12), min_size=4, max_size=4))
def test_mirror_is_numpys_symmetric_padding(side, pads):
    x = randn(side, 3)
    expected = np.pad(x, (pads[:2], pads[2:]), "symmetric")
    assert_allclose(mirror(x, *pads), expected)


class _HalfBlur(op.Blur):
    """A user's subclass, for which the shortcuts of a blur are wrong."""

    def __call__(self, x):
        return super().__call__(x) / 2

    def adjoint(self, y):
        return super().adjoint(y) / 2

    def data_step(self, z, y, rho):
        return super().data_step(z, 2 * y, 4 * rho)


@pytest.mark.parametrize("kind", [op.Blur, _HalfBlur])
@pytest.mark.parametrize("shape", [(4, 6), (5, 3)])
def test_the_maps_for_solvers_agree_with_the_matrix(kind, shape):
    torch.manual_seed(0)
    A = kind(torch.randn(shape, dtype=torch.complex128))
    z, y = torch.randn(2, *shape, dtype=torch.float64)
    identity = torch.eye(z.numel(), dtype=torch.float64)
    M = A(identity.view(-1, *shape)).flatten(1).T
    normal = op.normal_map(A)(z)
    torch.testing.assert_close(normal.flatten(), M.T @ M @ z.flatten())
    right = M.T @ y.flatten() + 0.3 * z.flatten()
    expected = torch.linalg.solve(M.T @ M + 0.3 * identity, right)
    found = op.data_step_for(A, y, 0.3)(z)
    torch.testing.assert_close(found.flatten(), expected)
