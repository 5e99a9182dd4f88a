"""Named arrays as an .npz inside another zip, written and read a piece at a time."""

import io
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable
from typing import IO, cast

import numpy as np
from numpy.lib import format as npy

from labapp import limits
from labapp.engine.arrays import Array

PIECE_BYTES = 2**20
WRITTEN_BYTES = 2**18  # at a time
SMALL_BYTES = 2**14  # up to here deflating takes no time, and it shrinks the array's header
ALIGNMENT = 64
SAMPLES, SAMPLE_VALUES = 16, 4096
WORTH_DEFLATING = 0.75  # of the size that is left; photographs keep more


def name_of(member: zipfile.ZipInfo) -> str:
    return member.filename.removesuffix(".npy")


def without_copies(arrays: dict[str, Array]) -> tuple[dict[str, Array], dict[str, str]]:
    """Each array under its first name only; and for each later name, that first one."""
    first_names = {id(array): name for name, array in reversed(arrays.items())}
    copies = {name: first for name, a in arrays.items() if (first := first_names[id(a)]) != name}
    return {name: array for name, array in arrays.items() if name not in copies}, copies


def write_arrays(
    file: IO[bytes], arrays: dict[str, Array], shrinks: Callable[[str], bool]
) -> list[zipfile.ZipInfo]:
    """`shrinks` says, by name, which of the large arrays may be worth deflating."""
    with zipfile.ZipFile(file, "w", compresslevel=1) as archive:
        for name, array in arrays.items():
            deflates = array.nbytes <= SMALL_BYTES or (shrinks(name) and _deflates_well(array))
            archive.compression = zipfile.ZIP_DEFLATED if deflates else zipfile.ZIP_STORED
            with archive.open(f"{name}.npy", "w", force_zip64=array.nbytes > 2**30) as member:
                header = npy.header_data_from_array_1_0(array)
                npy.write_array_header_1_0(member, header)
                _write_values(member, array.T if header["fortran_order"] else array)
        return archive.infolist()


def _deflates_well(array: Array) -> bool:
    """Deflating takes most of the time of a save, so it is first tried on a few stretches."""
    starts = range(0, array.size, max(SAMPLE_VALUES, array.size // SAMPLES))
    sample = b"".join(array.flat[start : start + SAMPLE_VALUES].tobytes() for start in starts)
    return len(zlib.compress(sample, 1)) < WORTH_DEFLATING * len(sample)


def _write_values(file: IO[bytes], array: Array) -> None:
    size = WRITTEN_BYTES // array.itemsize
    pieces = np.nditer(
        array, ["external_loop", "buffered", "zerosize_ok"], order="C", buffersize=size
    )
    for piece in pieces:
        file.write(np.asarray(piece).tobytes())


def require_gradual(archive: zipfile.ZipFile) -> None:
    if any(member.compress_type not in limits.GRADUAL_ZIP_METHODS for member in archive.infolist()):
        raise ValueError("it is packed in an unusual way")


def inner_archive(member: IO[bytes], size: int) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(cast(IO[bytes], _TailInMemory(member, size)))
    require_gradual(archive)
    return archive


def read_array(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Array:
    with archive.open(member) as file:
        array = npy.read_array(file, allow_pickle=False)
    if array.dtype.kind not in "biuf":
        raise ValueError("an array holds something other than real numbers")
    return array


def on_disk(arrays: Iterable[tuple[str, Array]]) -> dict[str, Array]:
    """The same arrays in a temporary file, which the system reads only when they are used."""
    places = {}
    with tempfile.TemporaryFile() as file:
        for name, array in arrays:
            places[name] = array.shape, array.dtype, file.tell()
            _write_values(file, array)
            file.write(bytes(ALIGNMENT - file.tell() % ALIGNMENT))
        file.flush()
        mapped = np.memmap(file, mode="r")
    return {name: np.ndarray(shape, kind, mapped, at) for name, (shape, kind, at) in places.items()}


class _TailInMemory(io.RawIOBase):
    """Opening a zip jumps about near its end, where the index is. In a member of another zip,
    every jump back would read that member again from its start."""

    def __init__(self, member: IO[bytes], size: int) -> None:
        self._member, self._size, self._position = member, size, 0
        self._tail_start = max(0, size - PIECE_BYTES)
        self._move_to(self._tail_start)
        self._tail = member.read(PIECE_BYTES)

    def _move_to(self, position: int) -> None:
        """In short moves, as a member reads what it skips, 16 MB at a time."""
        if position > self._size:
            raise EOFError
        start = self._member.tell() if self._member.tell() <= position else 0
        for place in range(start, position, PIECE_BYTES):
            self._member.seek(place)
        self._member.seek(position)

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._size)[whence])
        return self._position

    def read(self, size: int = -1) -> bytes:
        size = self._size if size < 0 else size
        if (start := self._position - self._tail_start) >= 0:
            data = self._tail[start : start + size]
        else:
            self._move_to(self._position)
            data = self._member.read(size)
        self._position += len(data)
        return data
