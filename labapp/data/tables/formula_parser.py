"""Reads a formula into a tree, and checks it. Nothing that a student types is ever run as code."""

import math
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import NamedTuple

from labapp.data.tables.dates import to_days
from labapp.data.tables.formula_tokens import Names, Token, in_formula, tokens_of
from labapp.data.tables.formula_values import Tree, as_cell
from labapp.data.tables.numbers import to_number
from labapp.data.tables.table import quoted
from labapp.errors import LabError

DEEPEST = 60
MANY = 100


class Function(NamedTuple):
    usage: str
    meaning: str
    takes: tuple[str, ...] = ("number",)  # the last kind serves for any further arguments
    fewest: int = 1
    most: int = 1
    gives: str = "number"


FUNCTIONS = {
    "if": Function("if(test, yes, no)", "one of two values", ("number", "any"), 3, 3),
    "missing": Function("missing(x)", "1 for a gap, else 0", ("any",)),
    "log": Function("log(x)", "natural logarithm", most=2),
    "log10": Function("log10(x)", "logarithm to base 10"),
    "log2": Function("log2(x)", "logarithm to base 2"),
    "exp": Function("exp(x)", "e to the power x"),
    "sqrt": Function("sqrt(x)", "square root"),
    "abs": Function("abs(x)", "without its sign"),
    "round": Function("round(x, decimals)", "to the nearest", most=2),
    "floor": Function("floor(x)", "rounded down"),
    "ceil": Function("ceil(x)", "rounded up"),
    "mod": Function("mod(a, b)", "remainder of a / b", fewest=2, most=2),
    "sin": Function("sin(x)", "of radians"),
    "cos": Function("cos(x)", "of radians"),
    "min": Function("min(a, b)", "within the row", fewest=2, most=MANY),
    "max": Function("max(a, b)", "within the row", fewest=2, most=MANY),
    "sum": Function("sum(a, b)", "within the row", fewest=2, most=MANY),
    "mean": Function("mean(a, b)", "within the row", fewest=2, most=MANY),
    "year": Function("year(date)", "such as 2024", ("date",)),
    "month": Function("month(date)", "1 to 12", ("date",)),
    "day": Function("day(date)", "1 to 31", ("date",)),
    "weekday": Function("weekday(date)", "1 is Monday", ("date",)),
    "hour": Function("hour(date)", "0 to 23", ("date",)),
    "contains": Function('contains(text, "part")', "1 or 0", ("text",), 2, 2),
    "left": Function("left(text, count)", "the first letters", ("text", "number"), 2, 2, "text"),
    "len": Function("len(text)", "how many letters", ("text",)),
    "and": Function("and(a, b)", "1 if all hold", fewest=2, most=MANY),
    "or": Function("or(a, b)", "1 if any holds", fewest=2, most=MANY),
}
_OTHER_NAMES = {"ln": "log", "average": "mean", "ceiling": "ceil", "int": "floor", "length": "len"}
_OTHER_NAMES |= dict.fromkeys(["isblank", "isna", "isnull", "isnan"], "missing")
_OF_A_COLUMN = ("min", "max", "sum", "mean", "median", "std", "stdev", "var", "count", "rank")
_CONSTANTS = {"pi": math.pi, "true": 1.0, "false": 0.0}
_COMPARISONS = ("=", "<>", "<", ">", "<=", ">=")
_BINDING = {"or": 1, "and": 2, **dict.fromkeys(_COMPARISONS, 4), "+": 5, "-": 5, "*": 6, "/": 6}
_BINDING |= {"^": 8, "²": 8, "³": 8}
_NOT, _MINUS = 3, 7
_CALLABLE = {*FUNCTIONS, *_OTHER_NAMES}


class Part(NamedTuple):
    tree: Tree
    kind: str  # number, text or date
    written: str


def parse(text: str, kinds: Mapping[str, str]) -> Tree:
    """`kinds` says for each column whether it holds a number, a text or a date."""
    parser = _Parser(text, kinds)
    if parser.next.kind == "end":
        raise LabError("Type a formula, or click a column.")
    tree = parser.as_column(parser.expression()).tree
    parser.expect("")
    if not any(columns_in(tree)):
        raise LabError("The formula uses no column, so it is the same in every row.")
    return tree


def columns_in(tree: Tree) -> Iterator[tuple[str, str]]:
    """Each as "number_in" or "text_in", and its name."""
    if isinstance(tree, list):
        if tree[0] in ("number_in", "text_in"):
            yield tree[0], tree[1]
        else:
            for part in tree[1:]:
                yield from columns_in(part)


def renamed(text: str, kinds: Mapping[str, str], old: str, new: str) -> str:
    """The formula, with another name for a column that it uses."""
    parser = _Parser(text, kinds)
    parser.as_column(parser.expression())
    for token in reversed(parser.tokens):
        is_quoted = text[token.start : token.end] in parser.quoted_columns
        if (token.kind == "column" or is_quoted) and parser.names.find(token.value) == old:
            text = text[: token.start] + in_formula(new) + text[token.end :]
    return text


class _Parser:
    def __init__(self, text: str, kinds: Mapping[str, str]) -> None:
        self.text, self.kinds, self.names = text, kinds, Names(list(kinds))
        self.tokens = tokens_of(text, self.names, _CALLABLE)
        self.quoted_columns: set[str] = set()
        self._at = self._depth = 0

    @property
    def next(self) -> Token:
        return self.tokens[self._at]

    @property
    def _sign(self) -> str | None:
        return self.next.value if self.next.kind in ("sign", "end") else None

    def _take(self) -> Token:
        self._at += 1
        return self.tokens[self._at - 1]

    def _since(self, start: int) -> str:
        return self.text[start : self.tokens[self._at - 1].end]

    def expect(self, sign: str) -> None:
        if self._sign == sign:
            self._take()
            return
        if self._sign == "":
            raise LabError("A bracket is opened but never closed: add “)”.")
        if self._sign == ")":
            raise LabError("A bracket is closed but was never opened.")
        if self._sign == ",":
            raise LabError("A comma only separates a function's values. Write 1.5 and 1000.")
        last, this = (self.text[t.start : t.end] for t in self.tokens[self._at - 1 : self._at + 1])
        raise LabError(f"Put a sign such as + or * between {quoted([last])} and {quoted([this])}.")

    def expression(self, above: int = 0) -> Part:
        """Takes operators for as long as they bind more tightly than `above`."""
        start, depth = self.next.start, self._depth
        self._descend()
        left, compared = self._operand(), None
        while (binding := _BINDING.get(self._sign or "", 0)) > above:
            self._descend()
            sign = self._take().value
            if sign in "²³":
                sign, right = "^", Part(2.0 if sign == "²" else 3.0, "number", sign)
            else:
                right = self.expression(binding - (sign == "^"))
            if sign in _COMPARISONS:
                tree = self._comparison(sign, compared or left, right)
                tree = ["and", left.tree, tree] if compared else tree  # 13 <= Age < 20
            else:
                tree = [sign, *(self._as("number", each, sign) for each in (left, right))]
            compared = right if sign in _COMPARISONS else None
            left = Part(tree, "number", self._since(start))
        self._depth = depth
        return left

    def _descend(self) -> None:
        self._depth += 1
        if self._depth > DEEPEST:
            raise LabError("This formula has too many steps. Build it in several columns.")

    def _operand(self) -> Part:
        token = self._take()
        kind, value, start, _ = token
        if kind == "number":
            if not math.isfinite(float(value)):
                raise LabError(f"{quoted([value])} is too large a number.")
            return Part(float(value), kind, value)
        if kind == "text":
            return Part(value, kind, self._since(start))
        if kind == "column":
            return self._column(value)
        if (kind == "word" or value in ("and", "or")) and self._sign == "(":
            return self._call(token)
        if kind == "word":
            if value.casefold() in _CONSTANTS:
                return Part(_CONSTANTS[value.casefold()], "number", value)
            if function := FUNCTIONS.get(value.casefold()):
                raise LabError(f"{quoted([value])} needs brackets: {function.usage}.")
            raise self.names.unknown(value, f' If it is a text, put it in quotes: "{value}".')
        if value == "(":
            inner = self.expression()
            self.expect(")")
            return inner
        if value in ("+", "-", "not"):
            operand = self._as("number", self.expression(_NOT if value == "not" else _MINUS), value)
            tree = ["not", operand] if value == "not" else [value, 0.0, operand]
            return Part(tree, "number", self._since(start))
        where = f"before {quoted([self._since(start)])}" if value else "at the end"
        raise LabError(f"A column or a number is missing {where}.")

    def _column(self, name: str) -> Part:
        kind = self.kinds[name]
        return Part(["text_in" if kind == "text" else "number_in", name], kind, name)

    def as_column(self, part: Part) -> Part:
        """Where a fixed text makes no sense, a name in quotes means that column."""
        if isinstance(part.tree, str) and (name := self.names.find(part.tree)):
            self.quoted_columns.add(part.written)
            return self._column(name)
        return part

    def _as(self, kind: str, part: Part, user: str) -> Tree:
        part = part if kind in ("text", "any") else self.as_column(part)
        if kind in (part.kind, "any") or (kind, part.kind) == ("number", "date"):
            return part.tree
        name, hint = quoted([part.written.strip("\"'“”")]), ""
        if kind == "number" and isinstance(part.tree, list) and part.tree[0] == "text_in":
            hint = f' Compare it to get 1 or 0: {in_formula(part.tree[1])} = "…".'
        raise LabError(f"{quoted([user])} needs a {kind}, but {name} is a {part.kind}.{hint}")

    def _comparison(self, sign: str, left: Part, right: Part) -> Tree:
        if not isinstance(right.tree, list):
            left = self.as_column(left)
        left = self._like(right, left)
        right = self._like(left, right)
        if sign in ("=", "<>") and left.kind == right.kind == "text":
            if "" in (left.tree, right.tree):
                return [sign, ["missing", left.tree or right.tree], 1.0]
            return [sign, left.tree, right.tree]
        if sign in ("=", "<>") and right.tree == "":
            return [sign, ["missing", left.tree], 1.0]
        if {left.kind, right.kind} == {"date", "number"} and isinstance(right.tree, float | list):
            hint = 'Write a date in quotes, as in "2024-03-31", or compare year(…).'
            raise LabError(f"A date cannot be compared with a number. {hint}")
        return [sign, *(self._as("number", each, sign) for each in (left, right))]

    def _like(self, other: Part, part: Part) -> Part:
        """A fixed value takes the kind of what it stands beside, if it can."""
        if isinstance(part.tree, float) and other.kind == "text" and isinstance(other.tree, list):
            word = part.written if part.written.casefold() in _CONSTANTS else as_cell(part.tree)
            return Part(word, "text", part.written)
        if isinstance(part.tree, str) and other.kind != "text":
            value = to_days([part.tree])[0] if other.kind == "date" else to_number(part.tree)
            if math.isfinite(value):
                return Part(float(value), other.kind, part.written)
            return self.as_column(part)
        return part

    def _call(self, token: Token) -> Part:
        name = _OTHER_NAMES.get(token.value.casefold(), token.value.casefold())
        self._take()
        parts = [] if self._sign == ")" else [self.expression()]
        while self._sign == ",":
            self._take()
            parts.append(self.expression())
        self.expect(")")
        written = self._since(token.start)
        if name == "pi" and not parts:
            return Part(math.pi, "number", written)
        if name in _OF_A_COLUMN and len(parts) == 1:
            raise LabError(
                f"{quoted([written])} would look at other rows, held-out ones too. A formula sees "
                "one row at a time. Scaling and filling gaps are done for you, from training rows."
            )
        if name not in FUNCTIONS:
            close = get_close_matches(name, FUNCTIONS, 1)
            hint = f" Did you mean {FUNCTIONS[close[0]].usage}?" if close else ""
            raise LabError(f"There is no function {quoted([token.value])}.{hint}")
        usage, _, takes, fewest, most, gives = FUNCTIONS[name]
        if not fewest <= len(parts) <= most:
            amount = "few" if len(parts) < fewest else "many"
            raise LabError(f"{quoted([written])} has too {amount} values. Write {usage}.")
        parts[0] = self.as_column(parts[0])
        if name == "if":
            parts[1:] = self._branches(*parts[1:])
            gives = "text" if parts[1].kind == "text" else "number"
        kinds = [*takes, *[takes[-1]] * len(parts)]
        trees = (self._as(kind, part, name) for kind, part in zip(kinds, parts, strict=False))
        return Part([name, *trees], gives, written)

    def _branches(self, yes: Part, no: Part) -> list[Part]:
        """Beside a number, "" is a gap."""
        if (yes.kind == "text") == (no.kind == "text"):
            return [yes, no]
        gap = Part(["/", 0.0, 0.0], "number", "")
        yes, no = (gap if each.tree == "" else self.as_column(each) for each in (yes, no))
        if "text" in (yes.kind, no.kind):
            raise LabError("The two results of “if” must both be numbers, or both be texts.")
        return [yes, no]
