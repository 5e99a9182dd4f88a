"""What the lab says about text that is not Unicode, whose encoding can only be guessed."""

import codecs
import re

from labapp.data.tables.files import detect_encoding
from labapp.data.tables.table import ENCODINGS, quoted
from labapp.errors import LabError

# Files that go by these names often hold letters that only the wider encoding has.
_WIDER = {"shift_jis": "cp932", "gb2312": "gbk", "euc_kr": "cp949", "big5": "cp950"}
_CHOOSE = "choose another encoding (How it was read…, or --encoding)"


def encoding_named(name: str) -> str:
    try:
        b"\xff".decode(name, "replace")  # also refuses codecs that are not for files, such as idna
    except (LookupError, ValueError) as error:
        raise LabError(
            f"There is no encoding {quoted([name])}. Some common ones: {', '.join(dict(ENCODINGS))}."
        ) from error
    usual = codecs.lookup(name).name
    return _WIDER.get(usual, usual)


def is_unicode(encoding: str) -> bool:
    return encoding.lower().startswith("utf")


def assumption_notes(data: bytes, encoding: str) -> list[str]:
    """For an encoding that was detected, not chosen."""
    if is_unicode(encoding):
        return []
    return [
        f"The text is not Unicode, so {_title(encoding)} was assumed. One word came out as "
        f"{_odd_word(data, encoding)}. If that is wrong, {_CHOOSE}."
    ]


def wrong_encoding(name: str, data: bytes, encoding: str) -> LabError:
    """For bytes that `encoding` has no letters for."""
    return LabError(
        f"{name} is not {_title(encoding)} text: with that encoding assumed, one word came out as "
        f"{_odd_word(data, encoding)}. Choose another encoding (--encoding on the command line), "
        "or save the file as UTF-8."
    )


def decoded(name: str, data: bytes, chosen: str | None) -> tuple[str, str, list[str]]:
    """The text, its encoding, and a note if that is a guess."""
    encoding = encoding_named(chosen) if chosen else detect_encoding(data)
    if encoding is None:
        raise LabError(f"{name} is a binary file, not text.")
    try:
        return data.decode(encoding), encoding, [] if chosen else assumption_notes(data, encoding)
    except UnicodeError as error:
        raise wrong_encoding(name, data, encoding) from error


def _title(encoding: str) -> str:
    language = dict(ENCODINGS).get(encoding, "").partition(" (")[0]
    return f"{encoding} ({language})" if language and not is_unicode(encoding) else encoding


def _odd_word(data: bytes, encoding: str) -> str:
    """The longest word with a letter beyond ASCII, near the first such letter."""
    at = found.start() if (found := re.search(rb"[\x80-\xff]", data)) else 0
    text = data[max(0, at - 40) : at + 2000].decode(encoding, "replace")
    words = [word for word in re.split(r'[\x00-\x20,;|"]', text) if not word.isascii()]
    return quoted([max(words[:3], key=len, default=text)])
