import copy
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from . import _native
from ._engine import DEFAULT_THRESHOLD, Engine
from ._input import Print, check_is_many, encode
from ._native import Comparison, Template
from ._results import Candidate


class Gallery:
    """People under ids, to search one print against. Nothing in it is encrypted."""

    engine: Engine
    """Runs the model that made the entries, which for an older file may not be the one that was given."""

    def __init__(self, engine: Engine, path: str | os.PathLike[str] | None = None) -> None:
        """Opens or creates the file at `path`, which the command can share. Without one, it is in memory."""
        self._native = _native.Gallery(engine._native, None if path is None else Path(path).absolute())
        self.engine = copy.copy(engine)
        self.engine._native = self._native.engine

    def __len__(self) -> int:
        return self._native.count()

    def __iter__(self) -> Iterator[str]:
        return iter(self._native.ids())

    def __contains__(self, id: str) -> bool:
        return self.get(id) is not None

    def get(self, id: str) -> Template | None:
        """The first template under `id`, if there is one."""
        return self._native.get(id)

    def add(self, id: str, print: Print) -> None:
        """Adds a print under an id that is not taken. In a file, it is durable when this returns."""
        self._native.add([(id, self.engine.extract(print))])

    def add_many(self, entries: Mapping[str, Print] | Iterable[tuple[str, Print]]) -> None:
        """Adds all of the prints or, on any failure, none."""
        pairs = list(entries.items() if isinstance(entries, Mapping) else entries)
        templates = self.engine.extract_many(print for _, print in pairs)
        self._native.add([(id, template) for (id, _), template in zip(pairs, templates, strict=True)])

    def enroll(
        self,
        id: str,
        touches: Iterable[Print],
        *,
        finger: str | None = None,
        replace: bool = False,
        allow_duplicate: bool = False,
    ) -> list[str]:
        """Gives a person one finger's touches, or a ten-print card, and names all their fingers.

        It refuses touches that are poor or not of one finger, and a finger that another person has.
        """
        check_is_many(touches)
        return self._native.enroll(id, [encode(touch) for touch in touches], finger, replace, allow_duplicate)

    def verify(self, id: str, print: Print, *, threshold: float = DEFAULT_THRESHOLD) -> Comparison:
        """Decides whether a print is any finger of the person under `id`."""
        return self._native.verify(id, self.engine.extract(print), threshold)

    def remove(self, id: str) -> bool:
        """Erases the entry under `id`, and says whether there was one."""
        return self._native.remove(id)

    def search(self, print: Print, *, top: int = 5, threshold: float = DEFAULT_THRESHOLD) -> list[Candidate]:
        """The `top` entries most like a print, the best first."""
        if top < 1:
            raise ValueError(f"top must be at least 1, not {top}")
        return [Candidate(*hit) for hit in self._native.search(self.engine.extract(print), top, threshold)]
