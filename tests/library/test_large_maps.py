"""Feature maps that are computed in strips, against PyTorch's own layers."""

import weakref

import pytest
import torch
from torch.autograd.functional import jacobian
from torch.func import functional_call, grad, jacrev, jvp, vjp, vmap
from torch.testing import assert_close

from imagemodels import textures
from imagemodels.textures import memory


@pytest.fixture(autouse=True)
def all_maps_count_as_large(monkeypatch):
    monkeypatch.setattr(memory, "_LARGE", 0)
    torch.manual_seed(0)


def backward(f, x):
    x = x.clone().requires_grad_()
    return torch.autograd.grad(f(x), x)


def twice_backward(f, x):
    x = x.clone().requires_grad_()
    (slope,) = torch.autograd.grad(f(x), x, create_graph=True)
    return torch.autograd.grad(slope.square().sum(), x)


MODES = {
    "value": lambda f, x: f(x),
    "backward": backward,
    "twice backward": twice_backward,
    "forward": lambda f, x: jvp(f, (x,), (x.cos(),)),
    "forward over backward": lambda f, x: jvp(grad(f), (x,), (x.cos(),)),
    "jacrev": lambda f, x: jacrev(f)(x),
    "vmap": lambda f, x: vmap(grad(f))(torch.stack([x, 1 - x])),
}


@pytest.mark.parametrize("mode", MODES.values(), ids=MODES)
@pytest.mark.parametrize("shape", [(1, 150, 100), (2, 3, 97, 31)])
def test_strips_change_neither_the_responses_nor_a_derivative(shape, mode):
    features = textures.RandomFilters([11], 2, channels=shape[-3]).double()
    x = torch.rand(shape, dtype=torch.float64)
    (bank,) = features.banks
    weights = torch.randn_like(bank(x))
    assert_close(
        mode(lambda x: (weights * features(x)[0].sin()).sum(), x),
        mode(lambda x: (weights * bank(x).relu().sin()).sum(), x),
    )


def test_batches_of_derivatives_work_in_strips():
    features = textures.RandomFilters([11], 2).double()
    x = torch.rand(2, 1, 150, 100, dtype=torch.float64)
    slope = torch.randn(2, 150, 100, dtype=torch.float64)

    def batches(f):
        return vmap(lambda z: vjp(f, z)[1](slope))(x), jacobian(
            lambda z: f(z).mean((1, 2)), x[0], vectorize=True
        )

    (bank,) = features.banks
    assert_close(
        batches(lambda z: features(z)[0]), batches(lambda z: bank(z).relu())
    )


@pytest.mark.filterwarnings("ignore")  # PyTorch's, about tracing
def test_traced_filters_can_be_saved(tmp_path):
    features, (x, other) = (
        textures.RandomFilters([11], 2),
        torch.rand(2, 150, 100),
    )
    torch.jit.trace(features, x, strict=False).save(tmp_path / "filters.pt")
    loaded = torch.jit.load(tmp_path / "filters.pt")
    assert_close(loaded(other), features(other))


def test_the_filters_can_be_differentiated_too():
    features = textures.RandomFilters([11], 2).double()
    x = torch.rand(1, 150, 100, dtype=torch.float64)
    (bank,) = features.banks

    def ours(weight):
        (maps,) = functional_call(features, {"banks.0.weight": weight}, x)
        return maps.square().mean()

    def theirs(weight):
        maps = functional_call(bank, {"weight": weight}, x).relu()
        return maps.square().mean()

    weight = bank.weight.abs()
    for mode in MODES.values():
        assert_close(mode(ours, weight), mode(theirs, weight))


@pytest.mark.parametrize("mode", MODES.values(), ids=MODES)
def test_the_gram_loss_of_large_maps_has_the_right_derivatives(mode):
    maps, target = torch.rand(2, 3, 900, 801, dtype=torch.float64)
    loss = textures.gram_loss(torch.rand(4, 4), lambda _: [target])

    def by_autograd(m):
        G, wanted = (torch.einsum("aij,bij->ab", z, z) for z in (m, target))
        return ((G - wanted) / m[0].numel()).square().sum()

    found, expected = mode(lambda m: loss([m]), maps), mode(by_autograd, maps)
    assert_close(found, expected, rtol=1e-6, atol=1e-18)


@pytest.mark.parametrize("weight", [0.5, 3])
def test_style_transfer_finds_the_minimum_of_its_stated_loss(weight):
    """With the image itself as the only feature, the minimiser is t times the
    content, where t minimises (t²/4 - 1)² + weight (t - 1)²."""
    content = torch.rand(12, 17, dtype=torch.float64) / 2
    x = textures.transfer_style(
        content, 2 * content, lambda x: [x[None]], weight, steps=30
    )
    t = torch.linspace(1, 2, 100_001, dtype=torch.float64)
    best = t[((t**2 / 4 - 1) ** 2 + weight * (t - 1) ** 2).argmin()]
    assert_close(x, best * content, rtol=1e-4, atol=0)


def test_memory_is_reused_only_after_its_last_view_has_died():
    def make():
        return memory.empty(torch.zeros(1), (100,))

    with memory.reusing_memory():
        first = make()
        address, view = first.data_ptr(), first[5:9].fill_(1)
        del first
        second = make().zero_()
        assert view.tolist() == [1] * 4
        del view
        assert make().data_ptr() == address != second.data_ptr()


def test_spare_memory_is_released_when_it_is_of_no_use(monkeypatch):
    arrays, new_bytes = [], memory._bytes

    def recorded(size):
        arrays.append(weakref.ref(raw := new_bytes(size)))
        return raw

    def alive():
        return sum(array() is not None for array in arrays)

    monkeypatch.setattr(memory, "_bytes", recorded)
    with memory.reusing_memory():
        for size in range(10, 20):
            memory.empty(torch.zeros(1), (size,))
        assert alive() == 1
        kept = [memory.empty(torch.zeros(1), (5,)) for _ in range(4)]
    del kept[1:]
    assert alive() == 1


def test_synthesis_gives_the_same_texture_in_either_memory(monkeypatch):
    u, features = torch.rand(90, 100), textures.RandomFilters([5, 11], 4)

    def texture():
        torch.manual_seed(0)
        return textures.synthesise(u, features, steps=5)

    found = texture()
    monkeypatch.setattr(memory, "_LARGE", 2**60)
    assert torch.equal(found, texture())
