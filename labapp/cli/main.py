"""Reads the command line, then opens the window or runs a command."""

import argparse
import gc
import io
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from labapp import __version__
from labapp.cli import launcher
from labapp.errors import LabError

# Each is a module beside this one, with `declare(parser)` and `run(arguments)`.
COMMANDS = {
    "inspect": "show how a data file is read, and what to look out for",
    "train": "train a network and report its held-out score",
    "predict": "run a saved network over new data",
    "generate": "let a saved language model write",
    "export": "write a saved network as NumPy, PyTorch or ONNX",
    "check": "mark a folder of hand-ins against a lesson, or try a lesson out",
    "fetch": "get the pretrained picture network, from its hub or from a folder",
    "shortcut": "add the lab to this user's applications menu",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise LabError(f"{message} (see {self.prog} --help)")


def main(words: list[str] | None = None) -> int:
    words = sys.argv[1:] if words is None else words
    is_unseen = launcher.has_no_terminal()
    _prepare_output()
    # Apple's BLAS takes a limit only in this way, before it loads. A sweep's processes inherit it.
    os.environ.setdefault("VECLIB_MAXIMUM_THREADS", "1")
    try:
        if words and words[0] in COMMANDS:
            return _run_command(words[0], words[1:])
        return _open_window(words)
    except LabError as error:
        print("labapp:", *str(error).splitlines(), file=sys.stderr)
        if is_unseen:
            launcher.show_failure(error)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except Exception as error:
        if not is_unseen:
            raise
        launcher.show_failure(error)
        return 1


def _prepare_output() -> None:
    """On Windows a launcher has no streams, and a redirected one lacks letters such as σ."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8", errors="replace"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")


def _run_command(name: str, words: list[str]) -> int:
    from labapp.training.threads import limit_blas_threads

    command = import_module(f"labapp.cli.{name}")
    parser = Parser(prog=f"labapp {name}", description=COMMANDS[name].capitalize() + ".")
    command.declare(parser)
    arguments = parser.parse_args(words)
    limit_blas_threads()
    return int(command.run(arguments))


def _open_window(words: list[str]) -> int:
    parser = Parser(
        prog="labapp",
        usage="labapp [FILE]\n       labapp COMMAND ...",
        description="Layer Lab: build, train and look inside neural networks.",
        epilog="commands:\n" + "\n".join(f"  {name:10}{use}" for name, use in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("file", metavar="FILE", nargs="?", help="a project or data to open")
    parser.add_argument("--version", action="version", version=f"Layer Lab {__version__}")
    file = parser.parse_args(words).file

    from labapp.cli.system_libraries import require_desktop

    if file and not Path(file).exists():
        from labapp.data.samples import SAMPLES

        if file not in SAMPLES:
            parser.error(f"“{file}” is not a file, a sample or a command")
    require_desktop()
    gc.disable()  # it would take a fifth of the launch. The window runs it from a timer.
    for name in ("project.lab_file", "teaching.coach", "teaching.explainers"):
        import_module(f"labapp.{name}")  # first, as PySide6 reads the source of each later import

    from labapp.ui.shell.app import run

    return run(file)
