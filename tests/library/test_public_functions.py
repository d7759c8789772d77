"""Every public function documents its arguments and checks its arrays.

To cover another module, add it to MODULES. Its functions are called with the
values of ARGUMENTS, found by the names of their parameters. SPECIAL replaces
some values for one function, and INSTANCES gives an object for each class.
"""

import importlib
import inspect
import re
from collections.abc import Iterator
from functools import cache

import pytest
import torch

from imagemodels import mri, networks, niqe, operators, pretrained, textures
from imagemodels.bicubic import BicubicDownsample
from imagemodels.data import mnist, picture
from imagemodels.flow import VelocityNet
from imagemodels.learning import fit, perceptron
from imagemodels.mixture import three_modes
from imagemodels.operators import Identity, gaussian_transfer
from imagemodels.unrolled import Unrolled
from imagemodels.vae import VAE

MODULES = [
    "attention",
    "bicubic",
    "blind",
    "borders",
    "camera",
    "cifar",
    "colour",
    "conformal",
    "dct",
    "differences",
    "diffpir",
    "diffusion",
    "digit_denoiser",
    "digit_networks",
    "dps",
    "evaluation",
    "flow",
    "fourier",
    "gan",
    "guidance",
    "jpeg",
    "learning",
    "linear",
    "lpips",
    "metrics",
    "mixture",
    "mri",
    "networks",
    "niqe",
    "nlmeans",
    "noise_level",
    "operators",
    "patch_diffusion",
    "plane",
    "pnp",
    "poisson",
    "posterior",
    "pretrained",
    "resize",
    "restorers",
    "shake",
    "smc",
    "straight_motion",
    "textures",
    "tv",
    "unrolled",
    "vae",
    "wavelets",
]

torch.manual_seed(0)
# These values are exact in float16 and in bfloat16.
X = (128 * picture("chelsea", colour=True)[:, 100:116, 150:182]).round() / 128
Y = (128 * (X + 0.05 * torch.randn_like(X))).round() / 128
ROWS, OTHER_ROWS = torch.randint(-64, 64, (2, 20, 2)) / 32
CODES = torch.randint(-64, 64, (2, 10)) / 32
DIGITS = (128 * mnist("test")[0][:2]).round() / 128
KERNEL = torch.tensor([[1, 2, 1], [0, 4, 0]]) / 8
TRANSFER = (128 * gaussian_transfer(1, X.shape)).round().float() / 128
SHAKEN = operators.CroppedBlur(torch.eye(7))(
    picture("camera")[80:200, 180:300]
)
SHAKEN = (128 * SHAKEN).round() / 128

ARGUMENTS = {
    **dict.fromkeys(["x", "u", "w", "truth", "content", "start"], X),
    **dict.fromkeys(["y", "estimate", "style", "maps", "images"], Y),
    **dict.fromkeys(["a", "real", "known", "mean", "values"], ROWS),
    **dict.fromkeys(["b", "fake", "samples", "log_variance"], OTHER_ROWS),
    **dict.fromkeys(["sigma", "sigma_y", "h", "threshold"], 0.1),
    **dict.fromkeys(["rgb", "ycbcr", "light", "like"], X),
    **dict.fromkeys(["weight", "rho", "tau", "gain", "read"], 0.1),
    **dict.fromkeys(["top", "bottom", "left", "right", "factor"], 2),
    **dict.fromkeys(["height", "width", "multiple", "quality"], 20),
    **dict.fromkeys(["transfer", "spectrum"], TRANSFER),
    "kernel": KERNEL,
    "errors": X[0],
    "G": torch.tensor([[2.0, 1], [1, 3]]),
    "matrix": torch.eye(3),
    "p": torch.stack([X, Y]),
    "raw": X[:1],
    "shape": X.shape,
    "prox": lambda z, tau: z / (1 + tau),
    "unseen": ROWS.flip(1),
    "z": CODES,
    "A": Identity(),
    "D": lambda y, sigma=0.0: y / (1 + sigma**2),
    "f": lambda x: x.square().sum(1),
    "features": lambda x: [x],
    "loss": lambda x: (x - 0.5).square().mean(),
    "alpha_bar": 0.5,
    "delta": 0.001,
    "sigmas": [0.1],
    "deltas": [0.001],
    "size": 3,
    "steps": 2,
}
SPECIAL = {
    "DigitClassifier.forward": {"x": DIGITS},
    "DigitDenoiser.forward": {"y": DIGITS},
    "ConditionalDigitDenoiser.forward": {"y": DIGITS},
    "BicubicDownsample.data_step": {"z": X.repeat(1, 2, 2)},
    "coarse_to_fine": {"scales": 1, "first": 2},
    "dps": {"step": 0.1},
    "twisted_smc": {"spread": 0.3},
    "Mixture.denoise": {"y": ROWS},
    "Mixture.shares": {"x": ROWS},
    "VAE.decode": {"z": ROWS},
    "VAE.encode": {"x": ROWS.abs() / 2},
    "VAE.forward": {"x": ROWS.abs() / 2},
    "BlindSuperResolver.forward": {"y": Y[None]},
    "CameraDenoiser.forward": {"y": Y[None]},
    "ColourDenoiser.forward": {"y": Y[None]},
    "Denoiser.forward": {"y": Y[None]},
    "SuperResolver.forward": {"y": Y[None]},
    **{
        f"{name}.forward": {"y": Y[:, None]}
        for name in ("DnCNN", "SRCNN", "SubPixelNet", "UNet")
    },
    **{f"{name}.data_step": {"z": X} for name in ("Blur", "Identity", "Mask")},
    "CroppedBlur.data_step": {"z": X.repeat(1, 2, 2)[:, :17, :34]},
    "Downsample.data_step": {"z": X.repeat(1, 2, 2)},
    "Downsample.__call__": {"x": X.repeat(1, 2, 2)},
    "attention": {"queries": ROWS, "keys": OTHER_ROWS},
    "window_attention": {"queries": X, "keys": Y, "values": Y, "size": 4},
    "FourierMask.data_step": {"z": X},
    "PlainMRI.forward": {"y": Y[:, None].repeat(1, 1, 1, 6)},
    "estimate_kernel": {"size": 5},
    "quilt": {"size": 8},
    "find_shake": {"y": SHAKEN},
    "flow_matching_loss": {
        "v": lambda x, t: t * x,
        "z": ROWS,
        "x": OTHER_ROWS,
    },
    "flow_path": {"v": lambda x, t: t * x},
    "VelocityNet.forward": {"x": ROWS, "t": 0.5},
    "richardson_lucy": {"y": X},
    "layer_distance": {"f": X[None], "g": Y[None], "weights": X[:, 0, 0]},
    "NIQE.__call__": {"x": X},
    "detail_distance": {"a": X[None], "b": Y[None]},
}
INSTANCES = {
    "BicubicDownsample": lambda: BicubicDownsample(2),
    "BlindSuperResolver": pretrained.BlindSuperResolver,
    "Blur": lambda: operators.Blur(TRANSFER),
    "CameraDenoiser": pretrained.CameraDenoiser,
    "ColourDenoiser": pretrained.ColourDenoiser,
    "ConditionalDigitDenoiser": pretrained.ConditionalDigitDenoiser,
    "CroppedBlur": lambda: operators.CroppedBlur(KERNEL),
    "Denoiser": lambda: pretrained.load("denoiser"),
    "DnCNN": lambda: networks.DnCNN(3, 4).eval(),
    "Downsample": lambda: operators.Downsample(TRANSFER.repeat(2, 2), 2),
    "FourierMask": lambda: mri.FourierMask(mri.line_mask(32)),
    "Identity": Identity,
    "PlainMRI": lambda: pretrained.load("mri-unet"),
    "Mask": lambda: operators.Mask(torch.arange(32) < 20),
    "NIQE": lambda: niqe.NIQE([SHAKEN], block=8),
    "SRCNN": lambda: networks.SRCNN(2),
    "SubPixelNet": lambda: networks.SubPixelNet(2, 4, 1),
    "SuperResolver": lambda: pretrained.load("sr-x4"),
    "UNet": lambda: networks.UNet((4, 8)),
    "Unrolled": lambda: Unrolled(Identity(), [torch.nn.Identity()]),
    "DigitClassifier": lambda: pretrained.load("digits-classifier"),
    "DigitDenoiser": lambda: pretrained.load("digits-ddpm"),
    "DigitGenerator": lambda: pretrained.load("digits-gan"),
    "Mixture": three_modes,
    "VelocityNet": lambda: VelocityNet(2),
    "RandomFilters": lambda: textures.RandomFilters([3], 4, channels=3),
    "VAE": lambda: VAE(perceptron(2, 4), perceptron(2, 2), latent=2),
}
# What takes no image or other array of measurements, and why.
EXEMPT = {
    **dict.fromkeys(
        ["CameraDenoiser.colour", "ColourDenoiser.colour", "Denoiser.grey"],
        "forward checks its arguments",
    ),
    **dict.fromkeys(
        ["Operator.__call__", "Operator.adjoint", "Operator.data_step"],
        "it is abstract",
    ),
    "CroppedBlur.crop": "it only cuts",
    "dct_basis": "it reads only the dtype and the device",
    "bayer_masks": "it reads only the shape",
    "transfer_function": "a kernel may hold integers",
    "ResidualBlock.forward": "it takes the features of a network",
    "CifarDenoiser.forward": "it downloads; see test_diffusion_methods.py",
    "DigitDenoiser.conditioned": "forward checks its arguments",
    "DigitDenoiser.with_summary": "forward checks its arguments",
    "whitened": "it returns a function; test_whitening.py covers it",
    "LPIPS.forward": "it needs VGG; test_lpips.py covers it",
    "diffusion_sample": "it is slow; test_plane.py covers it",
    "upsample_in_many_ways": "it returns a dictionary; see test_plane.py",
    "shifted_share": "it takes whole numbers",
}
# These treat each value alone, or take vectors of any length.
ANY_LAYOUT = {"box_sum", "ddim", "ddpm", "descend", "gram", "predict"}
ANY_LAYOUT |= {"soft_threshold", "hard_threshold"}
ANY_LAYOUT |= {"anscombe", "inverse_anscombe"}
ANY_LAYOUT |= {"linear_light", "poisson_gaussian", "quantise", "to_levels"}
ANY_LAYOUT |= {"layer_distance", "tone_curve", "clip_length", "magnitude"}
ANY_LAYOUT |= {
    f"Identity.{name}" for name in ("__call__", "adjoint", "data_step")
}
INTERNAL = {"COLOUR", "UNIT_COLOUR"}
INTERNAL |= {"ModulatedBlock", "filter_by_half", "half_spectrum"}


def public():
    for name in MODULES:
        module = importlib.import_module(f"imagemodels.{name}")
        for key, item in vars(module).items():
            ours = getattr(item, "__module__", "").startswith(module.__name__)
            if key[0] == "_" or key in INTERNAL or not ours:
                continue
            if inspect.isfunction(item) or inspect.isclass(item):
                yield key, item
            if inspect.isclass(item):
                for part, method in vars(item).items():
                    visible = part[0] != "_" or part == "__call__"
                    if visible and inspect.isfunction(method):
                        yield f"{key}.{part}", method


def parameters(item):
    found = inspect.signature(item).parameters
    return {name: p for name, p in found.items() if name != "self"}


def arrays(item):
    """The parameters without a default that take nothing but tensors."""
    kinds = r"<class 'torch.Tensor'>|.*Iterable\[torch.Tensor\]"
    return [
        name
        for name, p in parameters(item).items()
        if re.fullmatch(kinds, str(p.annotation)) and p.default is p.empty
    ]


PUBLIC = dict(public())
FUNCTIONS = [
    name
    for name, item in PUBLIC.items()
    if inspect.isfunction(item) and arrays(item) and name not in EXEMPT
]


@cache
def instance(name):
    return INSTANCES[name]()


def arguments(name):
    known = ARGUMENTS | SPECIAL.get(name, {})
    return {
        key: known[key]
        for key, p in parameters(PUBLIC[name]).items()
        if p.default is p.empty or key in ("steps", *SPECIAL.get(name, ()))
    }


def call(name, change=lambda x: x, only=None):
    """All the numbers of the result, after a change to the arrays."""
    function, given = PUBLIC[name], arguments(name)
    for key in [only] if only else arrays(function):
        given[key] = change(given[key])
    owner = [instance(name.split(".")[0])] if "." in name else []
    torch.manual_seed(0)
    return numbers(function(*owner, **given))


def numbers(result):
    if callable(result):  # a denoiser, a data step or a loss
        if list(parameters(result)) == ["z"]:
            return numbers(result(X))
        takes_sigma = len(parameters(result)) == 2
        return numbers(result(Y, 0.1) if takes_sigma else result([Y]))
    if isinstance(result, tuple | list | Iterator):
        return torch.cat([numbers(part) for part in result])
    x = torch.as_tensor(result).detach()
    return (torch.view_as_real(x) if x.is_complex() else x).double().flatten()


@pytest.mark.parametrize("name", PUBLIC)
def test_the_docstring_explains_every_argument(name):
    text = inspect.getdoc(PUBLIC[name]) or ""
    explained = re.findall(r"^    \**(\w+):", text.partition("Args:")[2], re.M)
    assert text and explained == list(parameters(PUBLIC[name]))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_numpy_arrays_give_the_same_result(name):
    def awkward(x):  # read-only, and with a negative stride
        array = x.flip(0).numpy()[::-1]
        array.flags.writeable = False
        return array

    torch.testing.assert_close(call(name, awkward), call(name))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
@pytest.mark.parametrize("name", FUNCTIONS)
def test_half_precision_is_right_or_refused(name, dtype):
    try:
        found = call(name, lambda x: x.to(dtype))
    except ValueError as error:
        assert "half precision" in str(error)
    else:
        expected, eps = call(name), torch.finfo(dtype).eps
        torch.testing.assert_close(found, expected, rtol=2 * eps, atol=1e-6)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_bytes_are_refused_with_the_cure(name):
    for key in arrays(PUBLIC[name]):
        with pytest.raises(ValueError, match="as_image"):
            call(name, lambda x: (255 * x).abs().byte(), key)


def moved(x):
    colour = x.ndim > 2 and x.shape[-3] in (1, 3)
    return x.movedim(-3, -1) if colour else x


def takes_images(name):
    given = [arguments(name)[key] for key in arrays(PUBLIC[name])]
    return name not in ANY_LAYOUT and any(moved(x) is not x for x in given)


@pytest.mark.parametrize("name", list(filter(takes_images, FUNCTIONS)))
def test_channels_last_is_refused_with_the_cause(name):
    with pytest.raises(ValueError, match="channels last|N, 1, 28, 28"):
        call(name, moved)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_nan_is_refused_or_shows_in_the_result(name):
    def spoiled(x):
        x = x.clone()
        x[(0,) * x.ndim] = torch.nan
        return x

    for key in arrays(PUBLIC[name]):
        try:
            found = call(name, spoiled, key)
        except ValueError as error:
            assert "NaN" in str(error)
        else:
            assert found.isnan().any()


@pytest.mark.parametrize(
    "name",
    [
        "DigitClassifier.forward",
        "DigitDenoiser.forward",
        "colour_psnr",
        "detail_distance",
        "detail_profiles",
        "nl_means",
        "psnr",
        "ssim",
        "synthesise",
        "transfer_style",
        "wavelet_denoise",
    ],
)
def test_values_up_to_255_are_refused_where_the_scale_matters(name):
    with pytest.raises(ValueError, match="by 255"):
        call(name, lambda x: 255 * x)


def test_half_precision_weights_are_not_trained():
    model = VAE(perceptron(2, 4), perceptron(2, 2), latent=2).half()
    with pytest.raises(ValueError, match="half precision"):
        model(ROWS)
    with pytest.raises(ValueError, match="half precision"):
        fit(model, lambda: model.decode(ROWS).sum(), 1, 1e-3)
