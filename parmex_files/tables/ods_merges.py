"""The merged cells of an .ods sheet, which calamine does not read."""

import io
import zipfile
from typing import Any

from lxml import etree

from .table import Merge

CONTENT = "content.xml"
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def _count(element: Any, attribute: str) -> int:
    return int(element.get(TABLE + attribute, 1))


def _merges_from(row: Any, number: int) -> list[Merge]:
    merges = []
    place = 0
    for cell in row.iterchildren(TABLE + "table-cell", TABLE + "covered-table-cell"):
        height = _count(cell, "number-rows-spanned")
        if height > 1:
            merges.append(Merge(place, number, number + height - 1))
        place += _count(cell, "number-columns-repeated")
    return merges


def ods_merges(data: bytes, sheet_name: str, last_number: int) -> list[Merge]:
    """They end at the last row that holds anything, whatever height they claim."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    if CONTENT not in archive.namelist():
        return []
    merges = []
    number = 1
    for _, row in etree.iterparse(archive.open(CONTENT), tag=TABLE + "table-row", resolve_entities=False):
        sheet_names = [sheet.get(TABLE + "name") for sheet in row.iterancestors(TABLE + "table")]
        if sheet_names == [sheet_name]:
            merges += _merges_from(row, number)
            number += _count(row, "number-rows-repeated")
        row.clear()
    return [merge._replace(bottom=min(merge.bottom, last_number)) for merge in merges]
