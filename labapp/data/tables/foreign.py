"""Names what a file really is, when it is something that the lab does not read."""

import re

from labapp.data.listing import UNPACK_IT
from labapp.data.tables.workbooks import XLS_START
from labapp.errors import LabError

START_BYTES = 4096
SAVE_AS_CSV = "Save the table as CSV."
_DOWNLOAD = "Download the file itself: on GitHub, with “Download raw file”."
SAVE_AS_TEXT = "Save it as plain text (.txt), or copy its text or its table and paste that."
_KINDS = (  # how the file starts, what it is, and what to do
    (
        rb"\s*version https://git-lfs",
        "a Git LFS pointer, which only stands for the data",
        _DOWNLOAD,
    ),
    (rb"\s*(40\d|50\d):? [A-Z][A-Za-z ]+\s*$", "a server's error message", _DOWNLOAD),
    (
        rb"%PDF-",
        "a PDF document",
        "Copy its text and paste it, or copy its table into a spreadsheet and save that as CSV.",
    ),
    (rb"\{\\rtf", "a document in rich text (RTF)", SAVE_AS_TEXT),
    (
        rb"(?s)PK\x03\x04.{26,80}application/epub\+zip|.{60}BOOKMOBI",
        "an e-book (EPUB or Kindle)",
        "Download the book as plain text, or convert it to .txt with a program such as Calibre.",
    ),
    (rb"(?s)PK\x03\x04.{26,120}opendocument\.text", "a Writer document", SAVE_AS_TEXT),
    (
        rb"\x80[\x02-\x05]|\([dl]p\d+\r?\n|c(copy_reg|numpy\.|pandas\.)[\w.]*\r?\n",
        "a Python pickle, and loading one could run code",
        SAVE_AS_CSV,
    ),
    (rb"PAR1\x15", "a Parquet file", "Convert it: pandas.read_parquet(…).to_csv(…)."),
    (rb"ARROW1\0|FEA1", "an Arrow or Feather file", SAVE_AS_CSV),
    (rb"\x89HDF", "an HDF5 file", "Save its arrays with numpy.savez."),
    (rb"MATLAB \d\.\d MAT", "a MATLAB file", SAVE_AS_CSV),
    (rb"SQLite format 3\0", "an SQLite database", SAVE_AS_CSV),
    (rb"\$FL[23]@", "an SPSS file", SAVE_AS_CSV),
    (rb"<stata_dta>", "a Stata file", SAVE_AS_CSV),
    (rb"RD[AX][23]\n|X\n\0\0\0", "a data file of R", "Save the table with write.csv."),
    (rb"7z\xbc\xaf", "a 7-Zip archive", UNPACK_IT),
    (rb"Rar!\x1a", "a RAR archive", UNPACK_IT),
    (rb"BZh\d1AY&SY", "packed with bzip2", UNPACK_IT),
    (rb"\xfd7zXZ", "packed with xz", UNPACK_IT),
    (rb"\x28\xb5\x2f\xfd", "packed with Zstandard", UNPACK_IT),
    (rb"\x1f\x9d", "packed with compress (.Z)", UNPACK_IT),
)
_MARKUP = (  # such a file may also be meant as a text
    (
        rb"(?is)\s*(<\?xml[^>]*>\s*)?<(!doctype html|!--|(html|head|body|table|meta|script|div)[\s>])",
        "a web page",
        f"{_DOWNLOAD} Or copy the table or the text from the page and paste it.",
    ),
    (rb"\s*<(\?xml|!DOCTYPE)", "XML", SAVE_AS_CSV),
)


def as_utf8(start: bytes) -> bytes:
    """The start of a file, in one form whichever kind of Unicode it has."""
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        return start.decode("utf-16", "ignore").encode()
    return start.removeprefix(b"\xef\xbb\xbf")


def foreign_kind(data: bytes, allows_markup: bool = False) -> str | None:
    """What it is, and what to do about it."""
    start = as_utf8(data[:START_BYTES])
    kinds = _KINDS if allows_markup else (*_KINDS, *_MARKUP)
    return next(
        (f"{kind}. {advice}" for form, kind, advice in kinds if re.match(form, start)), None
    )


def refuse_foreign(name: str, data: bytes, allows_markup: bool = False) -> None:
    is_old_word = name.lower().endswith(".doc") and data.startswith(XLS_START)  # both start alike
    kind = f"a Word document. {SAVE_AS_TEXT}" if is_old_word else foreign_kind(data, allows_markup)
    if kind:
        raise LabError(f"{name} is {kind}")
