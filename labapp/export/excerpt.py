"""Copies functions of the lab, with all that they use, into a file that runs without the lab.

So an export reads its input with the very code that the lab does. This needs the lab's source
files, which a standalone program must therefore carry.
"""

import ast
import inspect
import re
import symtable
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from functools import cache
from importlib import import_module
from types import ModuleType

PACKAGE = "labapp"
MEMORY_CHECK = "limits.require_"  # it needs psutil, and one example is never too large
Definition = ast.FunctionDef | ast.ClassDef


def excerpt(functions: Sequence[Callable[..., object]]) -> str:
    copy = _Copy({each.__name__: each.__module__ for each in functions})
    for each in functions:
        copy.take(each.__module__, each.__name__)
    text = "\n".join(sorted(copy.imports, key=lambda line: (line.startswith("from"), line)))
    was_constant = False
    for code in copy.pieces:
        is_constant = not re.search(r"^(def|class) ", code, re.MULTILINE)
        text += ("\n" if is_constant and was_constant else "\n\n\n") + code
        was_constant = is_constant
    return text.lstrip() + "\n"


class _Copy:
    def __init__(self, owners: dict[str, str]) -> None:
        self.owners = owners  # the module that each name in the copy comes from
        self.imports: set[str] = set()
        self.pieces: list[str] = []  # each comes after those that it uses
        self.taken: set[ast.stmt] = set()

    def take(self, module: str, name: str) -> str:
        """Copies what this name means in this module, and returns its name in the copy."""
        lines, statements = _source(module)
        node = statements[name]
        if isinstance(node, ast.Import | ast.ImportFrom):
            (alias,) = (each for each in node.names if (each.asname or each.name) == name)
            origin = node.module if isinstance(node, ast.ImportFrom) else None
            if origin and origin.startswith(PACKAGE):
                return self.take(origin, alias.name)
            self.imports.add(f"{f'from {origin} ' if origin else ''}import {ast.unparse(alias)}")
            return name
        if node not in self.taken:
            self.taken.add(node)
            code = _text(node, lines)
            for used in sorted(set(_globals(symtable.symtable(code, module, "exec")))):
                if used in statements:
                    code = self._resolved(code, module, used)
            self.pieces.append(code)
        is_free = self.owners.setdefault(name, module) == module
        return name if is_free else f"{name}_in_{module.rpartition('.')[2]}"

    def _resolved(self, code: str, module: str, used: str) -> str:
        value = getattr(import_module(module), used)
        if isinstance(value, ModuleType) and value.__name__.startswith(PACKAGE):
            member = rf"(?<![\w.]){used}\.(\w+)"  # limits.CLASSES becomes CLASSES
            return re.sub(member, lambda found: self.take(value.__name__, found[1]), code)
        return re.sub(rf"(?<![\w.]){used}\b", self.take(module, used), code)


@cache
def _source(module: str) -> tuple[list[str], dict[str, ast.stmt]]:
    """A module's lines, and the statement that defines each of its names."""
    source = inspect.getsource(import_module(module))
    statements: dict[str, ast.stmt] = {}
    for node in ast.parse(source).body:
        if isinstance(node, Definition):
            statements[node.name] = node
        elif isinstance(node, ast.Import | ast.ImportFrom):
            statements |= {alias.asname or alias.name: node for alias in node.names}
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            parts = (part for target in targets for part in ast.walk(target))
            statements |= {part.id: node for part in parts if isinstance(part, ast.Name)}
    return source.split("\n"), statements


def _text(node: ast.stmt, lines: list[str]) -> str:
    """With its comments. Functions lose their annotations, which would bring in much more."""
    first = min(each.lineno for each in [node, *getattr(node, "decorator_list", ())])
    while lines[first - 2].startswith("#"):
        first -= 1
    kept = dict(enumerate(lines[first - 1 : node.end_lineno], first))
    for part in ast.walk(node):
        if isinstance(part, ast.FunctionDef) and part.returns:
            arguments = deepcopy(part.args)
            for argument in ast.walk(arguments):
                if isinstance(argument, ast.arg):
                    argument.annotation = None
            kept[part.lineno] = f"{' ' * part.col_offset}def {part.name}({ast.unparse(arguments)}):"
            dropped = range(part.lineno + 1, (part.returns.end_lineno or 0) + 1)
        elif isinstance(part, ast.Expr) and ast.unparse(part).startswith(MEMORY_CHECK):
            dropped = range(part.lineno, (part.end_lineno or 0) + 1)
        else:
            continue
        kept = {number: line for number, line in kept.items() if number not in dropped}
    return "\n".join(kept.values())


def _globals(scope: symtable.SymbolTable) -> Iterator[str]:
    yield from (each.get_name() for each in scope.get_symbols() if each.is_global())
    for inner in scope.get_children():
        yield from _globals(inner)
