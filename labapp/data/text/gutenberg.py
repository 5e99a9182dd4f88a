"""Project Gutenberg puts a header before a book and a licence after it.

The end of a text is held out, so with the licence a network would be scored on legal English.
"""

import re

_START = re.compile(
    r"\*\*\* ?START OF TH(?:E|IS) PROJECT GUTENBERG[^*]{0,300}\*+"
    r"|\*END\*? ?THE SMALL PRINT.*(?=\n[\s\S]{2000})"  # in the oldest books; some have it last
)
_END = re.compile(r"\n[ *]*End of (?:th(?:e|is) )?Project Gutenberg", re.IGNORECASE)
_CREDIT = re.compile(
    r"\s*(?:Produced|(?:This )?E-?(?:text|book) (?:was )?(?:prepared|produced)) by.*(?:\n.+){0,8}",
    re.IGNORECASE,
)


def is_book(start: str) -> bool:
    return bool(_START.search(start))


def without_licence(text: str) -> str:
    """Several books in one file each lose theirs. Any other text stays as it is."""
    if "GUTENBERG" not in text and "Gutenberg" not in text:
        return text
    parts = _START.split(text)
    books = []
    for part in parts[1:] or parts:
        credit, end = _CREDIT.match(part), _END.search(part)
        books.append(part[credit.end() if credit else 0 : end.start() if end else None].strip("\n"))
    return "\n\n".join(books) + "\n"
