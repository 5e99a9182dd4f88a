"""Where the table is among a file's rows: titles, header, body and footer."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, pairwise
from statistics import median

from labapp.data.tables.delimited import LAST_ROWS, Row, Splitter
from labapp.data.tables.files import require_cells
from labapp.data.tables.grid import BLOCK_CELLS, Block
from labapp.data.tables.header import Body, filled, first_row, follows
from labapp.data.tables.table import ReadOptions, quoted
from labapp.data.tables.tall_header import column_names, has_header, header_height, header_top
from labapp.errors import LabError

SAMPLE_ROWS = 200
_SUMMARY = re.compile(r"(grand )?(totals?|totale|sum|summe|gesamt|average|mean):?", re.IGNORECASE)


class Layout:
    """Finds the header at once. `blocks()` then gives the body, and `notes()` what it left out.

    With `keep_rows`, rows are to be answered one by one, so a half-empty or empty one stays.
    """

    def __init__(self, name: str, rows: Iterable[Row], options: ReadOptions, keep_rows: bool):
        self._name, self._keep_rows, header_row = name, keep_rows, options.header_row
        self._separator, self._spaced = options.separator, options.separator == " "
        self._splitter = rows if isinstance(rows, Splitter) else None
        self._empty_lines: deque[int] = deque()  # rows of empty cells that wait for their place
        self._skipped: dict[str, list[int]] = defaultdict(list)
        self._notes: list[str] = []
        self._rest = self._without_blanks(rows)
        above: list[Row] = []
        sample: list[Row] = []
        for row in self._rest:
            require_cells(name, 1, len(row.cells))
            (above if row.line < (header_row or 0) else sample).append(row)
            if len(sample) == SAMPLE_ROWS:
                break
        if header_row and (not sample or sample[0].line != header_row):
            raise LabError(f"Line {header_row} of {name} is empty, so it cannot be the header.")
        if not sample:
            raise LabError(f"{name} is empty.")

        self._body = body = Body.of(sample)
        first = 0 if header_row else first_row(sample, body)
        if header_row is None:
            first = header_top(sample, first, body)
        self._note_skipped("above the table", above + sample[:first])
        sample = sample[first:]
        if header_row == 0:
            height = 0
        elif header_row or options.header_height or has_header(sample, body):
            height = options.header_height or header_height(sample, body)
        else:
            height = 0
            self._notes.append("The first row looks like data, so the columns were numbered.")
        top = sample[0].line
        self.header_options = {"header_row": top if height else 0, "header_height": height or None}
        header, self._sample = sample[:height], sample[height:]
        self._header = [row.cells for row in header]
        while self._empty_lines and self._empty_lines[0] < (header[-1].line if header else top):
            self._empty_lines.popleft()
        self.headings = self._find_headings(header)

    def _find_headings(self, header: list[Row]) -> list[str]:
        lengths = sorted(len(row.cells) for row in self._sample)
        if not header:
            return [""] * lengths[len(lengths) * 9 // 10]
        headings, used = column_names(header)
        if len(used) > 1:
            self._notes.append(f"The names were put together from {_lines(used)}.")
        self._note_skipped("in the header", [row for row in header if row.line not in used])
        if self._spaced and headings[0] == "#":
            return headings[1:] if len(headings) - 1 in lengths else headings
        if len(self._body.kinds) == len(headings):  # NumPy writes its header as a comment
            headings[0] = re.sub(r"^# (?!of )", "", headings[0])
        if set(lengths) == {len(headings) + 1} and self._has_row_names():
            self._notes.append("The header is one name short; column 1 was taken as row names.")
            headings = ["", *headings]
        if not headings[0] and any(headings) and self._has_picked_row_numbers():
            headings[0] = "row"  # so that it is not taken for a measurement
        return headings

    def _has_picked_row_numbers(self) -> bool:
        """Rows keep their old numbers when R or pandas filters or shuffles them."""
        names = [row.cells[0].strip() for row in self._sample]
        if not all(re.fullmatch(r"\d{1,9}", name) for name in names) or len(set(names)) < len(
            names
        ):
            return False
        return len(names) > 4 and any(int(b) != int(a) + 1 for a, b in pairwise(names))

    def _has_row_names(self) -> bool:
        """R leaves out the heading of its row names, which are words or the numbers of rows."""
        rows = [row.cells for row in self._sample]
        names = [cells[0] for cells in rows]
        if not any(cells[-1] for cells in rows) or len(set(names)) < len(names):
            return False
        if names == [str(i + 1) for i in range(len(names))]:
            return True
        if 0 not in self._body.kinds:
            return len(names) > 2
        # A decimal comma that was taken for a separator also leaves the header one name short.
        is_whole = [all(map(str.isdecimal, column)) for column in zip(*rows, strict=True)]
        is_quoted = self._splitter is not None and self._splitter.last_text.startswith('"')
        could_be_cut = (
            self._separator == "," and not is_quoted and any(map(all, pairwise(is_whole)))
        )
        return len(names) > 2 and is_whole[0] and not could_be_cut and bool(self._header[0][0])

    def _without_blanks(self, rows: Iterable[Row]) -> Iterator[Row]:
        self._blanks = gap = 0
        for row in rows:
            if any(map(str.strip, row.cells)):
                self._blanks += gap
                gap = 0
                yield row
            elif self._keep_rows and len(row.cells) > 1:
                self._empty_lines.append(row.line)
            else:
                gap += 1

    def blocks(self, shortcut: Splitter | None, reached: Callable[[int], None]) -> Iterator[Block]:
        """The body, each row as wide as the headings. `reached` is told the number of the line."""
        width, held = len(self.headings), self._sample
        size = BLOCK_CELLS // width + 1
        while True:
            if shortcut and (block := shortcut.take_block(2 * size, width, self._is_all_data)):
                reached(shortcut.line)
                yield from (self._fitted(held), block) if held else (block,)
                held = []
            elif more := list(islice(self._rest, size)):
                reached(more[-1].line)
                held += more
                yield self._fitted(held[:-LAST_ROWS])
                del held[:-LAST_ROWS]
            else:
                break
        end = self._footer_start(held)
        self._note_skipped("below the table", held[end:])
        yield self._fitted(held[:end])

    def _is_all_data(self, block: Block) -> bool:
        """No row is blank or could be the header again."""
        first = block.spellings[block.cells[:, 0]]
        blank = (block.spellings == "")[block.cells[first == ""]].all(axis=1)
        return not blank.any() and not (self._header and self._header[0][0].strip() in first)

    def _footer_start(self, rows: list[Row]) -> int:
        body, end = self._body, len(rows)
        labels = Counter(filled(row)[0] for row in rows)
        for i in range(len(rows) - 1, max(0, len(rows) - LAST_ROWS // 2), -1):
            row, label = rows[i], filled(rows[i])[0]
            after_gap = not follows(row, rows[i - 1])
            is_summary = _SUMMARY.fullmatch(label) and labels[label] == 1 and body.kinds
            if self._keep_rows and not is_summary and self._could_be_data(row, labels):
                break
            sentence = len(label.split()) > 2 or ":" in label or label[0] in "#*©("
            out_of_place = body.is_wordy(row) or 0 in body.misfits(row)
            out_of_place |= len(filled(row)) > len(self.headings)
            out_of_place |= after_gap and len(filled(row)) < body.usual and bool(body.misfits(row))
            is_note = body.is_sparse(row) or (out_of_place and (sentence or after_gap))
            if not (is_summary or is_note) or labels[label] > 1:
                break
            # A name with nothing beside it may be data. A sentence, or a row set apart, is not.
            short = len(row.cells) < min(len(rows[0].cells), len(self.headings))
            if is_summary or after_gap or sentence or short or body.misfits(row):
                end = i
        return end

    def _could_be_data(self, row: Row, labels: Counter[str]) -> bool:
        """Its cells fit their columns, and it does not start with a remark among short labels."""
        label = filled(row)[0]
        is_remark = bool(re.search(r"^[#*©(]|.:( |$)", label)) or len(label.split()) > 3
        labels_are_long = median(len(each.split()) for each in labels.elements()) > 2
        fits = 1 < len(row.cells) <= len(self.headings) and not self._body.misfits(row)
        return fits and (labels_are_long or not is_remark)

    def _fitted(self, rows: list[Row]) -> Block:
        width, fitted = len(self.headings), []
        for line, cells in rows:
            while self._empty_lines and self._empty_lines[0] < line:
                self._empty_lines.popleft()
                fitted.append([""] * width)
            if cells in self._header and (width > 1 or self._body.kinds):
                self._skipped["Skipped the repeated header on"].append(line)
            elif len(cells) == width:
                fitted.append(cells)
            elif re.match(r"#(\s|$)", cells[0]):
                self._skipped["Skipped the comment on"].append(line)
            elif self._spaced or any(map(str.strip, cells[width:])):
                raise LabError(
                    f"Line {line} of {self._name} has {len(cells)} cells, but the table has "
                    f"{width} columns. Put quotes around cells that hold the separator, write NA "
                    "in empty ones, or choose another separator."
                )
            else:
                if len(cells) < width:
                    self._skipped["The last cells are absent, so missing, on"].append(line)
                fitted.append((cells + [""] * width)[:width])
        return Block.from_rows(fitted, width)

    def _note_skipped(self, where: str, rows: list[Row]) -> None:
        if rows:
            texts = quoted([" ".join(filled(row)) for row in rows], most=3)
            self._notes.append(f"Skipped {_lines([row.line for row in rows])} {where}: {texts}.")

    def notes(self) -> list[str]:
        blanks = [f"Skipped blank rows: {self._blanks:,}."] if self._blanks else []
        noted = self._skipped | (self._splitter.noted if self._splitter else {})
        lines = [f"{what} {_lines(numbers)}." for what, numbers in noted.items()]
        return self._notes + blanks + lines


def _lines(numbers: list[int]) -> str:
    more = f" and {len(numbers) - 5:,} more" if len(numbers) > 5 else ""
    noun = "lines" if len(numbers) > 1 else "line"
    return f"{noun} {', '.join(map(str, numbers[:5]))}{more}"
