"""Opens whatever a user names as data."""

from collections.abc import Sequence
from pathlib import Path

from labapp.data.choice import DataChoice
from labapp.data.dataset import Source
from labapp.data.pictures.decoding import FOREIGN_SUFFIXES
from labapp.data.pictures.label_tables import refuse_bare_labels
from labapp.data.pictures.pictures import Pictures
from labapp.data.pictures.reading import (
    PICTURE_SUFFIXES,
    is_pictures,
    pictures_from_table,
    read_pictures,
)
from labapp.data.samples import SAMPLES
from labapp.data.sentences.reading import (
    CONLL_SUFFIXES,
    as_sentences,
    read_lines,
    read_tagged,
    sentences_from_table,
    typical_words,
)
from labapp.data.sentences.sentences import Sentences
from labapp.data.sentences.text_files import read_text_files
from labapp.data.sentences.word_rows import tagged_from_table
from labapp.data.tables import advice, files
from labapp.data.tables.archives import ARCHIVE_SUFFIXES, read_content
from labapp.data.tables.encodings import is_unicode
from labapp.data.tables.foreign import START_BYTES, refuse_foreign
from labapp.data.tables.reading import DETECT, TABLE_SUFFIXES, is_plain_text, read_table, read_text
from labapp.data.tables.table import ReadOptions, Table
from labapp.data.text.reading import (
    COLUMN_SUFFIXES,
    TEXT_SUFFIXES,
    is_pasted_text,
    read_as_text,
    text_from,
)
from labapp.data.text.text import Text
from labapp.errors import LabError

SUFFIXES = tuple(
    dict.fromkeys([*TABLE_SUFFIXES, *CONLL_SUFFIXES, *TEXT_SUFFIXES, *PICTURE_SUFFIXES])
)
NEVER_TEXTS = {*TABLE_SUFFIXES, *CONLL_SUFFIXES, *PICTURE_SUFFIXES, *FOREIGN_SUFFIXES} - {
    *(".txt", ".gz", *COLUMN_SUFFIXES, *ARCHIVE_SUFFIXES)
}
PASTED_TEXT = "pasted text"
SURELY_TABLES = set(TABLE_SUFFIXES) - {".txt", ".gz", *ARCHIVE_SUFFIXES}


def read_source(
    path: Path,
    options: ReadOptions = DETECT,
    like: Source | None = None,
) -> Source:
    """With `like`, it is read as more of the same data."""
    if isinstance(like, Text):
        options = _with_known_encoding(path, options, like.encoding)
        options = options.model_copy(update={"as_text": True})
    # For an SVG file, the reader of pictures has better advice than "XML".
    is_markup = bool(options.as_text) or path.suffix.lower() in (".svg", *TEXT_SUFFIXES)
    refuse_foreign(path.name, files.first_bytes(path, START_BYTES), is_markup)
    if options.as_text and (text := read_as_text(path, options)):
        return text
    more = like if isinstance(like, Sentences) else None
    if like is more and (texts := read_text_files(path, options.encoding, more)):
        return texts
    is_declared = {suffix.lower() for suffix in path.suffixes} & NEVER_TEXTS
    if (
        like is None
        and options.may_be_text
        and not is_declared
        and (text := read_as_text(path, options))
    ):
        return text
    if is_pictures(path):
        return read_pictures(path, like if isinstance(like, Pictures) else None)
    known = table_of(like)
    options = _with_known_encoding(path, options, known.options.encoding if known else None)
    if isinstance(like, Table):
        return read_table(path, options, keep_rows=True)
    if options.separator is None and (
        tagged := read_tagged(path, options.encoding, options.sheet, is_new=like is not None)
    ):
        return tagged
    if isinstance(like, Sentences):
        return _more_texts(path, options, like)
    table = read_table(path, options)
    refuse_bare_labels(table)
    pictures = pictures_from_table(table, like if isinstance(like, Pictures) else None)
    return pictures or sentences_from_table(table) or table


def read_pasted(words: str, options: ReadOptions = DETECT) -> Source:
    if options.as_text or (options.may_be_text and is_pasted_text(words)):
        return text_from(PASTED_TEXT, words)
    return read_text(words, "pasted cells", options)


def table_of(source: Source | None) -> Table | None:
    table = source.table if isinstance(source, Sentences) else source
    return table if isinstance(table, Table) else None


def _with_known_encoding(path: Path, options: ReadOptions, usual: str | None) -> ReadOptions:
    """More of the same data is either Unicode or in the encoding that its first file had."""
    if not usual or is_unicode(usual) or not path.is_file():
        return options
    found = files.detect_encoding(read_content(path, options.sheet, is_new=True).data)
    if options.encoding or found is None or found == usual or is_unicode(found):
        return options
    return options.model_copy(update={"encoding": usual})


def _more_texts(path: Path, options: ReadOptions, like: Sentences) -> Sentences:
    """Commas in plain text part no columns, so only a table's name or its tabs make it one."""
    content = read_content(path, is_new=True)
    suffixes = {suffix.lower() for suffix in Path(content.member or path).suffixes}
    is_table = SURELY_TABLES & suffixes or not is_plain_text(content.data)
    lines = None if is_table else read_lines(path, options.encoding)
    if lines and not all("\t" in text for text in lines.table.columns[0].spellings if text):
        return lines
    table = read_table(path, options, keep_rows=True)
    if like.per_word and (tagged := tagged_from_table(table, like)):
        return tagged
    headings = {each.name.casefold() for each in table.columns}
    return as_sentences(
        table,
        like.word_column if table.has_header and like.word_column.casefold() in headings else None,
    )


def recast(source: Source, target: str | None, features: Sequence[str] = ()) -> Source:
    """A table as sentences, or the other way, if the columns that a user names call for it."""
    table = source.table if isinstance(source, Sentences) and not source.per_word else source
    if not isinstance(table, Table) or not (target or features):
        return source
    if target and advice.propose_task(table.column(target)) == "regression":
        return table
    if not features:
        is_text = (
            isinstance(source, Sentences) and table.column(target or "").name != source.word_column
        )
        return source if is_text else table
    text = table.column(features[0])
    is_known = isinstance(source, Sentences) and text.name == source.word_column
    if len(features) > 1 or not (is_known or text.type == "text" or typical_words(text) >= 4):
        return table
    return source if isinstance(source, Sentences) else as_sentences(table, text.name, target)


def is_sample(name: str) -> bool:
    return name in SAMPLES and not Path(name).exists()


def open_source(
    name: str, options: ReadOptions = DETECT, like: Source | None = None
) -> tuple[Source, DataChoice | None]:
    """A file or folder, or failing that a sample, which also says what to predict from what."""
    if not is_sample(name):
        return read_source(Path(name), options, like), None
    if options.model_copy(update={"as_text": None}) != DETECT and like is None:
        raise LabError(f"The sample {name} is already read. Reading options are for a data file.")
    return SAMPLES[name].load()
