"""What the engine gives, besides templates and comparisons."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._input import ImageLike, encode

if TYPE_CHECKING:
    import PIL.Image

_MINUTIA = np.dtype([("x", "f4"), ("y", "f4"), ("radians", "f4"), ("confidence", "f4"), ("type", "U11")])
_ALIGNED_DPI = (250, 250)


@dataclass(frozen=True, eq=False)
class GreyImage:
    """An image as the engine sees it."""

    pixels: NDArray[np.uint8] = field(repr=False)
    """Of shape (height, width); 0 is black."""
    dpi: tuple[int, int]
    """Across and down."""

    def to_pillow(self) -> "PIL.Image.Image":
        """The same as a Pillow image that knows its resolution. It needs Pillow."""
        import PIL.Image

        image = PIL.Image.fromarray(self.pixels)
        image.info["dpi"] = self.dpi
        return image


@dataclass(frozen=True, eq=False)
class Analysis:
    """A template, and what the engine saw on the way to it."""

    template: _native.Template
    advice: str | None
    """How to get a better print, if this one is poor."""
    dpi: int
    """The resolution that was used."""
    radians: float
    """How far clockwise of upright the finger lies."""
    minutiae: NDArray[np.void] = field(repr=False)
    """The surest first, with the fields `x`, `y`, `radians` (clockwise), `confidence` and `type`."""
    iso: bytes = field(repr=False)
    """The minutiae as an ISO/IEC 19794-2:2005 record."""
    ansi: bytes = field(repr=False)
    """The same as an ANSI 378-2004 record."""
    aligned: GreyImage
    """The print as the network saw it: upright, and with its contrast evened out."""


@dataclass(frozen=True)
class Finger:
    """The prints of one finger in a file."""

    name: str | None
    """Such as `right-index`, if the file says."""
    templates: list[_native.Template]


@dataclass(frozen=True)
class Candidate:
    """One result of a search. It is true if it is a match, which allows for how many were searched."""

    id: str
    match: bool
    score: float
    cosine: float

    def __bool__(self) -> bool:
        return self.match


def decode(image: ImageLike) -> GreyImage:
    """The grey pixels of an image in any format that the engine reads, such as WSQ."""
    pixels, width, (across, down) = _native.decode(encode(image))
    return GreyImage(_rows(pixels, width), (across, down))


def analysis_of(findings: dict[str, Any]) -> Analysis:
    minutiae = np.array(findings.pop("minutiae"), _MINUTIA)
    aligned = GreyImage(_rows(*findings.pop("aligned")), _ALIGNED_DPI)
    return Analysis(minutiae=minutiae, aligned=aligned, **findings)


def _rows(pixels: bytes, width: int) -> NDArray[np.uint8]:
    return np.frombuffer(bytearray(pixels), np.uint8).reshape(-1, width)
