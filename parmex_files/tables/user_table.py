"""A user's table of texts, held whole, which can be written back with our columns."""

import logging
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, repeat, starmap
from typing import Any

import numpy as np
import pandas as pd

from parmex_metrics.support.files import StrPath

from . import appending
from .cells import column_cells
from .columns import as_text, distinct_names, listed, plain, unused_name
from .output import Changes, Output, WrittenRow
from .table import Table
from .writer import frame_rows

logger = logging.getLogger("parmex")


@dataclass(eq=False)
class UserTable:
    """Its rows count from 0, below the header. `read_texts` makes one of a file."""

    source: Table
    text_at: int
    texts: list[str]
    rows: list[list[Any]]
    numbers: Sequence[int]  # in the file, of its own rows. Any more were appended
    given_frame: pd.DataFrame | None = None
    other_paths: Sequence[StrPath] = ()

    @classmethod
    def of_frame(cls, frame: pd.DataFrame, source: Table, text_at: int, texts: list[str]) -> "UserTable":
        return cls(source, text_at, texts, [], range(1, len(frame) + 1), frame)

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def paths(self) -> list[StrPath]:
        """The files that its rows come from."""
        return [path for path in (self.source.path, *self.other_paths) if path is not None]

    @cached_property
    def frame(self) -> pd.DataFrame:
        if self.given_frame is not None:
            return self.given_frame
        frame = pd.DataFrame(self.rows, columns=distinct_names(self.source.header), dtype=object)
        for name, column_type in zip(frame.columns, self.source.types):
            if column_type is not None:
                frame[name] = pd.array(frame[name].tolist(), dtype=pd.ArrowDtype(column_type))
        return frame

    @property
    def hidden(self) -> np.ndarray:
        """For each row, whether a workbook hides it, by hand or by a filter."""
        hidden = np.zeros(len(self), bool)
        hidden[: len(self.numbers)] = np.isin(self.numbers, list(self.source.hidden_rows))
        return hidden

    def has(self, name: str) -> bool:
        return self.source.has(name)

    def column(self, name: str) -> list[str]:
        """Of the column with this name or number, each cell as text. An empty one is ""."""
        place = self.source.place_of(name)
        self.source.need_values(place)
        if self.given_frame is not None:
            return [as_text(cell) for cell in column_cells(self.given_frame.iloc[:, place])]
        return [as_text(row[place]) for row in self.rows]

    def _rows(self) -> Iterable[list[Any]]:
        return self.rows if self.given_frame is None else frame_rows(self.given_frame)

    def _typed_source(self) -> Table:
        if self.given_frame is None:
            return self.source
        from .parquet import type_of

        return replace(self.source, types=[type_of(column) for _, column in self.given_frame.items()])

    def extended(self, other: "UserTable") -> "UserTable":
        """With the other's rows below its own. Texts go under texts, and other cells under the same name."""
        for place in other.source.uncalculated:
            other.source.need_values(place)
        if other.source.extras:
            extras = ", ".join(other.source.extras)
            logger.warning(f"{other.source.name}: only its rows are appended. Left out: {extras}.")
        other_rows = list(other._rows())
        source = self._typed_source()
        names, places = appending.matching_places(
            source.header, self.text_at, other.source.header, other.text_at, other_rows
        )
        appended = [appending.rearranged(row, places, len(names)) for row in other_rows]
        rows = list(self._rows())
        if len(names) > len(source.header):
            same_places = {place: place for place in range(len(source.header))}
            rows = [appending.rearranged(row, same_places, len(names)) for row in rows]
        types = appending.fit_types(source.types, appended) if source.types else []
        source = replace(source, header=names, types=types + [None] * (len(names) - len(types)))
        paths = [*self.other_paths, *other.paths]
        return UserTable(source, self.text_at, self.texts + other.texts, [*rows, *appended], self.numbers, None, paths)

    def _layout(self, added: Collection[str], replaced: Collection[str]) -> tuple[list[str], list[int]]:
        """The names of all columns, and the place of each of ours."""
        names = list(self.source.header)
        places = []
        for name in added:
            alike = [place for place, old in enumerate(names) if plain(old) == plain(name)]
            own_earlier = [place for place in alike if name in replaced and place != self.text_at][-1:]
            for place in set(alike) - set(own_earlier):
                names[place] = unused_name(names[place], names)
            places += own_earlier or [len(names)]
            if not own_earlier:
                names.append(name)
        return names, places

    def header_with(self, added: Collection[str], replaced: Collection[str]) -> list[str]:
        """The names that `write` would give its columns, and then those of ours."""
        names, _ = self._layout(added, replaced)
        return names

    def with_columns(self, columns: Mapping[str, Any], replaced: Collection[str] = ()) -> pd.DataFrame:
        """`frame`, with the columns that `write` would give it."""
        names, places = self._layout(columns, replaced)
        labels = distinct_names(names)
        for place, label in enumerate(self.frame.columns):
            if str(label) == labels[place]:
                labels[place] = label  # it need not be text
        frame = self.frame.set_axis(labels[: self.frame.shape[1]], axis="columns")
        for place, (name, values) in zip(places, columns.items()):
            frame = frame.rename(columns={labels[place]: name})
            frame[name] = values.array if isinstance(values, pd.Series) else values
        return frame

    def _output(self, path: StrPath | None, inputs: Iterable[StrPath]) -> Output:
        output = Output(self._typed_source(), path, [*self.other_paths, *inputs])
        if output.suffix in (".parquet", ".xlsx"):
            for index, row in enumerate(self._rows()):
                output.see(self.numbers[index] if index < len(self.numbers) else index + 1, row)
        return output

    def check_output(self, path: StrPath | None, inputs: Iterable[StrPath] = (), drops: bool = False) -> None:
        """Before the work: refuse what cannot be written, and warn of what cannot be carried."""
        self._output(path, inputs).check(0 if drops else len(self), drops, len(self) > len(self.numbers))

    def _beside(self, ours: Collection[int]) -> list[int]:
        """The columns of notes or side tables: those with no name or past an empty one, unless every row fills them."""
        with_text = list(compress(self.rows, self.texts))
        places = []
        is_past_gap = False
        for place, name in enumerate(self.source.header):
            filled = sum(row[place] not in (None, "") for row in with_text)
            is_past_gap |= place > self.text_at and not name and not filled
            if (is_past_gap or not name) and filled < len(with_text) and place not in ours:
                places.append(place)
        return places

    def _sparing(self, keep: np.ndarray, output: Output, ours: Collection[int]) -> np.ndarray:
        """A row stays if dropping it would take what is not its own: a note beside it, or the text of those below."""
        beside = self._beside(ours) if output.is_copy else []
        tops = {merge.top for merge in self.source.merges if merge.place == self.text_at}
        spared = []
        for index in np.flatnonzero(~keep[: len(self.numbers)]).tolist():
            if self.numbers[index] in tops or any(as_text(self.rows[index][place]) for place in beside):
                keep[index] = True
                spared.append(self.numbers[index])
        if spared:
            logger.warning(
                f"{self.source.name}: row {listed(spared)} was not dropped, since something stands beside it, "
                "or its text is merged over the rows below."
            )
        return keep

    def written(self, path: StrPath | None, columns: Collection[str], replaced: Collection[str], keep: Any) -> Any:
        """Marks the rows that `write` writes: those of `keep`, and any that cannot be dropped."""
        _, places = self._layout(columns, replaced)
        return self._sparing(np.array(keep, bool), Output(self._typed_source(), path, []), places)

    def write(
        self,
        path: StrPath | None,
        columns: Mapping[str, Any],
        *,
        replaced: Collection[str] = (),
        keep: Any = None,
        inputs: Iterable[StrPath] = (),
    ) -> None:
        """Write it back, or print it as CSV if there is no path.

        Args:
            path: Its ending gives the format.
            columns: Ours, each a list, array or Series with a value for every row.
            replaced: Those of `columns` that an earlier run added, and whose values are replaced where they stand.
                Any other column that has one of our names gets `input_` before it.
            keep: For each row, whether to write it.
            inputs: Other files whose text is in `columns`. The output is as private as they are.
        """
        output = self._output(path, inputs)
        names, places = self._layout(columns, replaced)
        is_kept = np.ones(len(self), bool) if keep is None else self._sparing(np.array(keep, bool), output, places)
        output.check_size(int(is_kept.sum()))
        own_count = len(self.numbers)
        numbers = [*self.numbers, *[None] * (len(self) - own_count)]
        new_cells = zip(*map(column_cells, columns.values()), strict=True) if columns else repeat(())
        rows = starmap(WrittenRow, zip(numbers, self._rows(), new_cells, strict=bool(columns)))
        changes = Changes(names, places, compress(rows, is_kept), list(columns.values()))
        if output.is_copy:
            changes.dropped = list(compress(self.numbers, ~is_kept))
            changes.last_row = self.numbers[-1]
            changes.appended = int(is_kept[own_count:].sum())
        output.write(changes)
