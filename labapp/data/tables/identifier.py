"""Finds the column that says which row is which."""

from labapp.data.tables.advice import COUNTS_ROWS, ID_HEADING, reason_to_ignore
from labapp.data.tables.table import Column, Table

MOST_WORDS = 4  # in a name; a longer cell is a text


def id_column(new: Table, known: Table | None, target: str) -> Column | None:
    """The best sign is a heading such as PassengerId. `known` is the table that was trained on."""
    trained = {each.name: each for each in known.columns} if known else {}
    columns = [each for each in new.columns if each.name.casefold() != target.casefold()]
    named = [each for each in columns if ID_HEADING.search(each.name)]
    # A few new rows can all differ by chance, so the training file's column is judged if it exists.
    unnamed = [
        each
        for place, each in enumerate(columns)
        if _names_rows(trained.get(each.name, each), is_first=place == 0)
    ]
    return next(filter(_never_repeats, named + unnamed), None)


def _names_rows(column: Column, is_first: bool) -> bool:
    if column.type == "number":
        return reason_to_ignore(column) == COUNTS_ROWS
    is_short = all(len(cell.split()) <= MOST_WORDS for cell in column.spellings[:100].tolist())
    return is_first and is_short and _never_repeats(column)


def _never_repeats(column: Column) -> bool:
    cells = column.spellings[column.cells].tolist()
    return all(cells) and len(set(cells)) == len(cells)
