import os
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, overload

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import RidgeprintError
from ._input import Encoded, ImageLike, Print, Source, check_is_many, encode, is_path
from ._native import Comparison, Template
from ._results import Analysis, Finger, analysis_of

DEFAULT_THRESHOLD = 40.0

# Work is handed over in parts, which bounds its memory and lets Ctrl-C through.
_BATCH_PRINTS = 256
_BATCH_BYTES = 64 << 20
_BATCH_PAIRS = 100_000


class Engine:
    """Extracts and compares templates. Threads may share one: every call releases the GIL."""

    def __init__(self, model: str | os.PathLike[str] | bytes | None = None) -> None:
        """Loads the shipped model, or else a model file, by its path or its bytes."""
        self._native = _native.Engine(model if isinstance(model, bytes | None) else Path(model).read_bytes())

    @property
    def model(self) -> str:
        """The identity of the model in use."""
        return self._native.model()

    def extract(self, print: Print, *, dpi: float | None = None, source: Source | None = None) -> Template:
        """The template of a print. A `dpi` overrides the image's own; 500 is assumed if it has none."""
        try:
            return self._native.extract(encode(print, dpi, source))
        except RidgeprintError as error:
            raise (error._about(print) if is_path(print) else error) from None

    @overload
    def extract_many(
        self,
        prints: Iterable[Print],
        *,
        dpi: float | None = None,
        source: Source | None = None,
        threads: int | None = None,
        return_errors: Literal[False] = False,
    ) -> list[Template]: ...

    @overload
    def extract_many(
        self,
        prints: Iterable[Print],
        *,
        dpi: float | None = None,
        source: Source | None = None,
        threads: int | None = None,
        return_errors: Literal[True],
    ) -> list[Template | RidgeprintError]: ...

    def extract_many(
        self,
        prints: Iterable[Print],
        *,
        dpi: float | None = None,
        source: Source | None = None,
        threads: int | None = None,
        return_errors: bool = False,
    ) -> list[Template] | list[Template | RidgeprintError]:
        """The template of each print, in order, made on every core or on so many `threads`.

        A print that is refused raises its error or, with `return_errors`, has it in its template's place.
        """
        results: list[Template | RidgeprintError] = []
        for names, batch in _batches(prints, dpi, source):
            for name, result in zip(names, self._native.extract_many(batch, threads or 0), strict=True):
                if isinstance(result, RidgeprintError):
                    result = result._about(name)
                    if not return_errors:
                        raise result
                results.append(result)
        return results

    def extract_fingers(
        self, print: Print, *, dpi: float | None = None, source: Source | None = None
    ) -> list[Finger]:
        """Every finger in a file, such as a ten-print card. It warns of each image that gives no template."""
        fingers, refused = self._native.fingers(encode(print, dpi, source))
        for line in refused:
            warnings.warn(line, stacklevel=2)
        return [Finger(*finger) for finger in fingers]

    def analyse(
        self, image: ImageLike, *, dpi: float | None = None, source: Source | None = None
    ) -> Analysis:
        """An image's template, with its minutiae and its aligned picture."""
        return analysis_of(self._native.analyse(encode(image, dpi, source)))

    def compare(self, a: Print, b: Print, *, threshold: float = DEFAULT_THRESHOLD) -> Comparison:
        """Decides whether two prints are of one finger. A score of 40 is one impostor in 10,000."""
        if isinstance(a, Template) and isinstance(b, Template):
            return self._native.compare(a, b, threshold)
        # An image is read by the model of the template that it meets, which may be an earlier release's.
        first = self._beside(a, b if isinstance(b, Template) else None)
        second = self._beside(b, first)
        first = first if first.model == second.model else self._beside(a, second)
        return self._native.compare(first, second, threshold)

    def _beside(self, print: Print, other: Template | None) -> Template:
        try:
            return self._native.extract_beside(encode(print), other)
        except RidgeprintError as error:
            raise (error._about(print) if is_path(print) else error) from None

    def score_matrix(
        self,
        probes: Iterable[Print],
        references: Iterable[Print] | None = None,
        *,
        threads: int | None = None,
    ) -> NDArray[np.float32]:
        """The score of each probe (a row) against each reference (a column), or else against each probe."""
        rows = self.extract_many(probes, threads=threads)
        columns = rows if references is None else self.extract_many(references, threads=threads)
        scores = np.zeros((len(rows), len(columns)), np.float32)
        step = max(1, min(64, _BATCH_PAIRS // max(1, len(columns))))
        for top in range(0, len(rows), step):
            # Scores are symmetric, so among probes alone half of them are copies.
            left = top if references is None else 0
            block = scores[top : top + step, left:]
            block[:] = self._native.scores(rows[top : top + step], columns[left:], threads or 0).reshape(
                block.shape
            )
            if references is None:
                scores[left:, top : top + step] = block.T
        return scores


def _batches(
    prints: Iterable[Print], dpi: float | None, source: Source | None
) -> Iterator[tuple[list[str], list[Encoded]]]:
    """The prints in parts, each with what to call it in an error."""
    check_is_many(prints)
    names: list[str] = []
    batch: list[Encoded] = []
    size = 0
    for index, print in enumerate(prints):
        names.append(str(print) if is_path(print) else f"print {index}")
        batch.append(encode(print, dpi, source))
        size += len(batch[-1].data)
        if len(batch) == _BATCH_PRINTS or size >= _BATCH_BYTES:
            yield names, batch
            names, batch, size = [], [], 0
    if batch:
        yield names, batch
