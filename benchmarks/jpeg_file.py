"""Compression by Pillow, which is independent of the library's simulation."""

import io
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from imagemodels.colour import to_levels


def through_jpeg(x: Tensor, **options: Any) -> Tensor:
    """Save a colour image with Pillow's ``options``, and read it again."""
    file = io.BytesIO()
    image = Image.fromarray(to_levels(x).byte().movedim(0, -1).numpy())
    image.save(file, "JPEG", **options)
    return torch.tensor(np.array(Image.open(file))).movedim(-1, 0) / 255
