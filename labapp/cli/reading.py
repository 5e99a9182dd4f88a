"""The options that say how a data file is read."""

import argparse

from labapp.data.choice import DataChoice
from labapp.data.dataset import Source
from labapp.data.sources import open_source, table_of
from labapp.data.tables.choice import target_names
from labapp.data.tables.encodings import encoding_named
from labapp.data.tables.table import MOST_HEADER_ROWS, ReadOptions
from labapp.data.text.choice import TASKS as TEXT_TASKS
from labapp.data.text.text import Text
from labapp.errors import LabError

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " ", "none": ""}
DECIMALS = {"point": ".", "comma": ","}
QUOTES = {"double": '"', "single": "'", "none": ""}


def declare_reading(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("how DATA is read (detected unless given)").add_argument
    add("--encoding", type=encoding_named, metavar="NAME", help="such as gbk, shift-jis or cp1251")
    add("--separator", type=_separator, help="one character, or tab, space or none")
    add("--quote", choices=QUOTES, help="what encloses cells; with none, quotes are text")
    add("--decimal", type=lambda name: DECIMALS.get(name, name), choices=[*".,"], metavar=".|,")
    add("--header-line", type=_line, metavar="N", help="counted from 1; 0 if there is no header")
    add("--header-rows", type=int, choices=range(1, MOST_HEADER_ROWS + 1), metavar="N")
    add("--sheet", metavar="NAME", help="of a workbook, or a table in an archive")


def read_options(arguments: argparse.Namespace) -> ReadOptions:
    return ReadOptions(
        encoding=arguments.encoding,
        separator=arguments.separator,
        quote=QUOTES.get(arguments.quote),
        decimal=arguments.decimal,
        header_row=arguments.header_line,
        header_height=arguments.header_rows,
        sheet=arguments.sheet,
    )


def declare_task(parser: argparse.ArgumentParser) -> None:
    tasks = ["classification", "regression", "reconstruction", "forecast", *TEXT_TASKS]
    parser.add_argument("--task", choices=tasks, help="the last two read any file as a text")
    add = parser.add_argument
    add("--window", type=int, metavar="N", help="how many past time steps a forecast sees")
    add("--horizon", type=int, metavar="H", help="how many it predicts (1)")


def first_target(arguments: argparse.Namespace, source: Source) -> str | None:
    table, written = table_of(source), arguments.target
    return target_names(table, written)[0] if table and written else written


def open_data(arguments: argparse.Namespace) -> tuple[Source, DataChoice | None]:
    """A task that is given also says whether DATA is a text."""
    as_text = arguments.task in TEXT_TASKS if arguments.task else None
    return open_source(
        arguments.data, read_options(arguments).model_copy(update={"as_text": as_text})
    )


def require_task_fits(arguments: argparse.Namespace, source: Source) -> None:
    if arguments.task in TEXT_TASKS and not isinstance(source, Text):
        raise LabError(f"--task {arguments.task} is for a text, and {source.name} is not one.")


def _separator(name: str) -> str:
    separator = SEPARATORS.get(name.lower(), name)
    if len(separator) > 1 or separator in ('"', "\r", "\n"):
        raise argparse.ArgumentTypeError("give one character (not a quote), or tab, space or none")
    return separator


def _line(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError("give a line number from 1, or 0 if there is no header")
    return int(text)
