"""Fingerprint recognition with a small neural network.

>>> engine = ridgeprint.Engine()
>>> a, b = engine.extract("a.png"), engine.extract("b.png")
>>> engine.compare(a, b).match
"""

from ._engine import Engine
from ._errors import RidgeprintError
from ._gallery import Gallery
from ._input import ImageLike, Print, Source
from ._native import VERSION, Comparison, Template
from ._results import Analysis, Candidate, Finger, GreyImage, decode

__version__ = VERSION

__all__ = [
    "Analysis",
    "Candidate",
    "Comparison",
    "Engine",
    "Finger",
    "Gallery",
    "GreyImage",
    "ImageLike",
    "Print",
    "RidgeprintError",
    "Source",
    "Template",
    "decode",
]
