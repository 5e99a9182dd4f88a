"""Names what a file really is, when it is something that the lab does not read."""

import re

from labapp.data.listing import UNPACK_IT
from labapp.errors import LabError

START_BYTES = 4096
SAVE_AS_CSV = "Save the table as CSV."
_DOWNLOAD = "Download the file itself: on GitHub, with “Download raw file”."
_KINDS = (  # how the file starts, what it is, and what to do
    (
        rb"\s*version https://git-lfs",
        "a Git LFS pointer, which only stands for the data",
        _DOWNLOAD,
    ),
    (rb"\s*(40\d|50\d):? [A-Z][A-Za-z ]+\s*$", "a server's error message", _DOWNLOAD),
    (
        rb"(?is)\s*(<\?xml[^>]*>\s*)?<(!doctype html|!--|(html|head|body|table|meta|script|div)[\s>])",
        "a web page",
        f"{_DOWNLOAD} Or copy the table from the page and paste it.",
    ),
    (rb"\s*<(\?xml|!DOCTYPE)", "XML", SAVE_AS_CSV),
    (rb"%PDF-", "a PDF document", "Copy the table into a spreadsheet and save it as CSV."),
    (rb"\{\\rtf", "a document in rich text (RTF)", "Save it as plain text."),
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


def as_utf8(start: bytes) -> bytes:
    """The start of a file, in one form whichever kind of Unicode it has."""
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        return start.decode("utf-16", "ignore").encode()
    return start.removeprefix(b"\xef\xbb\xbf")


def refuse_foreign(name: str, data: bytes) -> None:
    start = as_utf8(data[:START_BYTES])
    for pattern, kind, advice in _KINDS:
        if re.match(pattern, start):
            raise LabError(f"{name} is {kind}. {advice}")
