"""The bytes of the table that a file is, or that a zip or tar archive holds."""

import io
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from labapp.data import listing
from labapp.data.listing import Entry
from labapp.data.tables import files
from labapp.data.tables.foreign import refuse_foreign
from labapp.data.tables.records import choice_notes, choose_table
from labapp.data.tables.table import natural_order, quoted
from labapp.errors import LabError, unless_damaged

NPY_START = b"\x93NUMPY"
TABLE_SUFFIXES = (
    *(".csv", ".tsv", ".tab", ".txt", ".data", ".dat", ".arff", ".json", ".jsonl", ".ndjson"),
    *(".xlsx", ".xlsm", ".xls", ".ods", ".npy", ".npz", ".gz"),
)
ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz")
# Inside an archive, tables also go by these, or by no suffix at all.
_OTHER_SUFFIXES = re.compile(r"|\.(train|test|tra|trn|tes|tst|dev|all|conllu?|iob2?|bio|data-.*)")
_ABOUT_THE_DATA = re.compile(
    r"read[ _-]?me|(^|[\W_])(licen[cs]e|names|description|metadata|codebook|dictionary)\.(txt|json)$"
    r"|^(index|licen[cs]e|copying|citation|changelog|makefile|datapackage\.json)$",
    re.IGNORECASE,
)
_DOCUMENT_PARTS = (b"[Content_Types].xml", b"mimetype", b"docProps/", b"_rels/", b"xl/")


@dataclass(frozen=True)
class Content:
    name: str
    data: bytes
    member: str | None = None  # which of `members` it is
    members: tuple[str, ...] = ()  # empty unless an archive holds several tables
    sheet: str | None = None  # the one that is wanted within it

    @property
    def notes(self) -> list[str]:
        return choice_notes(self.member, self.members)

    def arrays(self) -> list[Entry]:
        """Empty unless it is an .npy or .npz file."""
        if self.data.startswith(NPY_START):
            return [Entry((self.name,), lambda: io.BytesIO(self.data))]
        if not self.data.startswith(listing.ZIP_STARTS) or is_document(io.BytesIO(self.data)):
            return []
        entries = listing.unzipped(self.name, self.data)
        if not are_arrays(entries):
            raise LabError(f"{self.name} is an archive within an archive. {listing.UNPACK_IT}")
        return entries


def is_document(file: IO[bytes]) -> bool:
    """Workbooks are zips too."""
    try:
        with zipfile.ZipFile(file) as archive:
            return not {"[Content_Types].xml", "content.xml"}.isdisjoint(archive.namelist())
    except Exception:  # a damaged zip still starts with the name of its first part
        file.seek(30)
        return file.read(30).startswith(_DOCUMENT_PARTS)


def holds_files(path: Path) -> bool:
    """A folder, or an archive that is not a workbook."""
    try:
        if not (path.is_file() and listing.is_archive(path)):
            return path.is_dir()
        with path.open("rb") as file:
            return not is_document(file)
    except OSError:  # its reader will say what is wrong
        return False


def are_arrays(entries: list[Entry]) -> bool:
    return bool(entries) and all(entry.suffix == ".npy" for entry in entries)


def tables_among(entries: list[Entry]) -> list[Entry]:
    return [
        entry
        for entry in entries
        if (entry.suffix in TABLE_SUFFIXES or _OTHER_SUFFIXES.fullmatch(entry.suffix))
        and entry.size
        and not _ABOUT_THE_DATA.search(entry.parts[-1])
    ]


def read_content(path: Path, sheet: str | None = None, is_new: bool = False) -> Content:
    """`sheet` names an archive's member, a sheet, or both with a slash between them."""
    if listing.is_tar(path):
        return _member(path.name, listing.untarred(path), sheet, is_new)
    data = files.read_bytes(path)
    refuse_foreign(path.name, data)
    if data.startswith(listing.ZIP_STARTS) and not is_document(io.BytesIO(data)):
        entries = listing.unzipped(path.name, data)
        if not are_arrays(entries):
            return _member(path.name, entries, sheet, is_new)
    return Content(_stem(path.name), data, sheet=sheet)


def _stem(name: str) -> str:
    return PurePosixPath(re.sub(r"(?i)(?<=.)\.gz$", "", name)).stem


def _member(name: str, entries: list[Entry], sheet: str | None, is_new: bool) -> Content:
    tables = {entry.name: entry for entry in tables_among(entries)}
    if not tables:
        only = f", only {quoted([entry.name for entry in entries], most=3)}" if entries else ""
        raise LabError(f"{name} holds no pictures and no table{only}.")
    member = None
    if sheet is not None and len(tables) > 1:
        member = next((each for each in tables if f"{sheet}/".startswith(f"{each}/")), sheet)
        sheet = sheet[len(member) + 1 :] or None
    entry = tables[choose_table(name, {k: e.size for k, e in tables.items()}, member, is_new)]
    files.require_room(entry.name, entry.size)
    with unless_damaged(name), entry.open() as file:
        data = files.without_gzip(entry.name, file.read(entry.size))
    refuse_foreign(f"{entry.name} in {name}", data)
    members = tuple(sorted(tables, key=natural_order)) if len(tables) > 1 else ()
    return Content(_stem(entry.parts[-1]), data, entry.name, members, sheet)
