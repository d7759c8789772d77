"""What every page of the book needs: its set-up and its quoted numbers."""

import joblib
import matplotlib as mpl
import numpy as np
import torch
from cycler import cycler
from IPython.display import display

GLUE_PREFIX = "application/papermill.record/"
FRAMES_KEY = "imagemodels.frames"  # in the metadata of a figure with frames

# Okabe and Ito's palette, which survives colour blindness.
_COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"]


def limit_threads() -> None:
    """Use no more threads than the CPUs that this process is allowed."""
    torch.set_num_threads(min(torch.get_num_threads(), joblib.cpu_count()))


def setup() -> None:
    """Set the style of figures and printed arrays, and limit threads."""
    limit_threads()
    np.set_printoptions(precision=4, suppress=True)
    # Choose the backend now: loading it later would reset the style.
    mpl.get_backend()
    mpl.rcParams.update(
        {
            "axes.prop_cycle": cycler(color=_COLOURS),
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlesize": 10,
            "figure.constrained_layout.use": True,
            "figure.dpi": 130,
            "figure.facecolor": "white",
            "font.size": 9.5,
            "legend.frameon": False,
        }
    )


def best_device() -> torch.device:
    """The GPU if there is one, and otherwise the CPU."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def quote(**numbers: str) -> None:
    """Hand formatted numbers to the prose, which cites each by its name
    with the ``glue:text`` role. Nothing is shown."""
    for name, text in numbers.items():
        # As a string literal, or the site would turn 20.50 into 20.5.
        literal = repr(text.replace("-", "−"))
        display(
            {GLUE_PREFIX + "text/plain": literal},
            metadata={"scrapbook": {"name": name, "mime_prefix": GLUE_PREFIX}},
            raw=True,
        )
