"""Every form in which a program may hold a print, reduced to bytes for the library to read."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from ._native import MAX_FILE_BYTES, Template

if TYPE_CHECKING:
    import PIL.Image


class _HasArrayInterface(Protocol):
    """A Pillow image, to a program that has no Pillow to check its types against."""

    @property
    def __array_interface__(self) -> dict[str, Any]: ...


ImageLike: TypeAlias = (
    str | os.PathLike[str] | bytes | bytearray | memoryview | NDArray[Any] | _HasArrayInterface
)
"""A file's path or its bytes, a NumPy array or a Pillow image."""

Print: TypeAlias = ImageLike | Template
"""The same, or a template. A file may also hold a template, a minutiae record or a container."""

Source: TypeAlias = Literal["contact", "slap", "photo"]
"""What an image shows, for when its content is not to decide."""

_SOURCES = (None, *get_args(Source))
_PLAIN_MODES = ("1", "L", "LA", "RGB", "RGBA", "I", "F")


class Encoded(NamedTuple):
    """`Encoded` in src/input.rs."""

    data: bytes
    dpi: float | None
    source: Source | None
    shape: tuple[int, ...] | None = None
    stated_dpi: tuple[float, float] | None = None


def encode(print: Print, dpi: float | None = None, source: Source | None = None) -> Encoded:
    if source not in _SOURCES:
        raise ValueError(f"the source must be 'contact', 'slap' or 'photo', not {source!r}")
    if isinstance(print, bytes | bytearray | memoryview):
        return Encoded(bytes(print), dpi, source)
    if isinstance(print, str | os.PathLike):
        with Path(print).open("rb") as file:
            # The library refuses what is past its limit.
            return Encoded(file.read(MAX_FILE_BYTES + 1), dpi, source)
    if isinstance(print, Template):
        return Encoded(print.to_bytes(), dpi, source)
    pillow = sys.modules.get("PIL.Image")
    if pillow and isinstance(print, pillow.Image):
        pixels, stated_dpi = _of_pillow(print)
    elif isinstance(print, np.ndarray):
        pixels, stated_dpi = print, None
    else:
        kind = type(print).__name__
        raise TypeError(f"give a path, bytes, a NumPy array, a Pillow image or a Template, not {kind}")
    samples = _samples(pixels)
    return Encoded(samples.tobytes(), dpi, source, (*samples.shape, samples.itemsize), stated_dpi)


def _of_pillow(image: "PIL.Image.Image") -> tuple[NDArray[Any], tuple[float, float] | None]:
    from PIL import ImageOps

    across, down = map(float, image.info.get("dpi", (0, 0)))
    upright = ImageOps.exif_transpose(image)
    is_plain = upright.mode in _PLAIN_MODES and "transparency" not in upright.info
    pixels = np.asarray(upright if is_plain or upright.mode.startswith("I;16") else upright.convert("RGBA"))
    return pixels, (across, down) if upright.size == image.size else (down, across)


def _samples(pixels: NDArray[Any]) -> NDArray[np.uint8] | NDArray[np.uint16]:
    """The pixels as rows, columns and channels of 8 or 16 bits."""
    if pixels.ndim not in (2, 3) or pixels.size == 0 or np.atleast_3d(pixels).shape[2] > 4:
        raise ValueError(
            f"an image's shape must be (height, width) or (height, width, 1 to 4), not {pixels.shape}"
        )
    pixels = np.atleast_3d(pixels)
    if pixels.dtype == np.uint8:
        return pixels
    if pixels.dtype.kind not in "buif" or not 0 <= pixels.min() <= pixels.max() <= 65535:
        raise ValueError("pixels must be from 0 to 1, or from 0 to 255, or of up to 16 bits")
    if pixels.dtype.kind in "bf":
        pixels = np.rint(pixels * (255.0 if pixels.max() <= 1 else 1.0))
    return pixels.astype(np.uint8) if pixels.max() <= 255 else pixels.astype(np.uint16)


def is_path(print: object) -> bool:
    return isinstance(print, str | os.PathLike)


def check_is_many(prints: object) -> None:
    """A path, bytes and one array can all be iterated, into things that are no prints."""
    if is_path(prints) or isinstance(prints, bytes) or getattr(prints, "ndim", None) == 2:
        raise TypeError("give a list of prints, not one")
