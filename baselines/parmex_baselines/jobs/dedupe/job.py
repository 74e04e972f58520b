"""A table whose texts are encoded. It can be judged at any threshold, and written with any verdicts."""

from collections.abc import Sequence

from parmex_metrics.support.files import StrPath

from ...system import Index, neighbours
from .candidates import KeptTexts
from .grouping import Grouping, Judges
from .sheet import NONE, Sheet
from .verdicts import RowVerdicts


class Job:
    def __init__(self, index: Index, inputs: Sequence[StrPath]) -> None:
        self.index = index
        self.inputs = inputs
        self.judges = Judges(index)

    def verdicts(self, sheet: Sheet, threshold: float) -> RowVerdicts:
        """`sheet` is the job's own, with any decisions that were taken since."""
        kept = KeptTexts(self.index, sheet.entry_kinds, neighbours.is_large(*sheet.search_size))
        kept.keep(range(sheet.reference_count))
        grouping = Grouping(kept, self.judges, threshold)
        new = range(sheet.reference_count, len(self.index))
        if sheet.is_against:
            grouping.check(new)
        else:
            grouping.add(new, protected={sheet.entries[row] for row in sheet.protected} - {NONE})
        return RowVerdicts(sheet, grouping)

    def write(self, verdicts: RowVerdicts, path: StrPath | None, drop: bool, marked: bool = True) -> None:
        sheet = verdicts.sheet
        is_written = sheet.output.written(path, sheet.added_names, sheet.replaced, verdicts.is_written(drop))
        columns = verdicts.columns(is_written) if marked or sheet.replaced else {}
        sheet.output.write(path, columns, replaced=sheet.replaced, keep=is_written, inputs=self.inputs)
