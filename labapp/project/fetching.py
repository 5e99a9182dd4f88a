"""Getting the pretrained weights. `download` is the only code in the lab that uses the network."""

import zipfile
from collections.abc import Callable
from pathlib import Path

from labapp import pretrained_file
from labapp.background import pause_point, report_progress
from labapp.errors import LabError, failing_as
from labapp.files import replacing, require_writable
from labapp.pretrained_file import BYTES, HUB_MODEL, HUB_NAME, NAME
from labapp.project import lab_file

OTHER_WAY = "get the weights from a folder"


def download(progress: Callable[[float], object] = report_progress) -> None:
    """Into memory. The hub's own downloader would keep a second copy, send a token and a report of
    this computer, and retry for a long time where Cancel cannot reach it."""
    from huggingface_hub import constants, get_session, hf_hub_url

    if constants.HF_HUB_OFFLINE:
        raise LabError(f"HF_HUB_OFFLINE forbids the download. Unset it, or {OTHER_WAY}.")
    url, received = hf_hub_url(HUB_MODEL, HUB_NAME), bytearray()
    with (
        failing_as(f"The hub could not be reached. Check the network, or {OTHER_WAY}."),
        get_session().stream("GET", url, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT) as reply,
    ):
        if (status := reply.status_code) != 200:
            raise LabError(
                f"The hub, or a proxy on the way, refused the download (HTTP {status}). "
                f"Try again later, or {OTHER_WAY}."
            )
        with failing_as(f"The download broke off. Try again, or {OTHER_WAY}."):
            for piece in reply.iter_bytes():
                received += piece
                if len(received) > BYTES:
                    break
                progress(len(received) / BYTES)
    pause_point()
    if pretrained_file.hold(bytes(received)):
        return
    if "html" in reply.headers.get("content-type", "") or received.lstrip().startswith(b"<"):
        raise LabError(
            "A web page came instead of the weights, perhaps from a proxy or a sign-in page. "
            f"Sign in to the network, or {OTHER_WAY}."
        )
    raise LabError(f"The download does not match its checksum. Try again, or {OTHER_WAY}.")


def take_from(path: Path) -> None:
    """From the file itself, a project that holds it, or a folder with either."""
    try:
        files = _candidates(path) if path.is_dir() else [path]
        if files == [path] and not path.is_file():
            raise LabError(f"There is no file or folder {path}.")
    except OSError as error:
        raise LabError(f"{path} could not be read: {error.strerror}.") from error
    faults = []
    for file in files:
        pause_point()
        if not (fault := _take_file(file)):
            return
        faults.append(fault)
    if files and (files == [path] or not _is_project(files[0])):
        raise LabError(faults[0])
    raise LabError(f"{path} has no {NAME}, and no project that holds the weights.")


def _candidates(folder: Path) -> list[Path]:
    """A hand-out keeps them in a folder named `pretrained`."""
    projects = sorted(each for each in folder.iterdir() if _is_project(each) and each.is_file())
    return pretrained_file.files_in(folder, folder / "pretrained") + projects


def _is_project(path: Path) -> bool:
    return path.suffix.lower() == lab_file.SUFFIX


def _take_file(path: Path) -> str:
    """Returns what is wrong with it, if anything is."""
    if not _is_project(path):
        return pretrained_file.hold_file(path)
    try:
        with zipfile.ZipFile(path) as archive:
            if NAME not in archive.namelist():
                return f"{path} does not hold the pretrained weights."
            return "" if lab_file.hold_weights(archive) else f"The weights in {path} are damaged."
    except lab_file.DAMAGE:
        return f"{path} could not be read as a Layer Lab project."


def require_room(folder: Path) -> None:
    """Makes the folder, and checks that the weights could be put there."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        require_writable(folder / NAME)
    except (OSError, LabError) as error:
        cause = error.__cause__ or error
        reason = (cause.strerror or cause) if isinstance(cause, OSError) else f"{NAME} is read-only"
        raise LabError(f"The weights cannot be kept in {folder}: {reason}.") from error


def keep(folder: Path) -> Path:
    """Writes the weights that are in use, all at once or not at all."""
    require_room(folder)
    with replacing(folder / NAME) as file:
        file.write(pretrained_file.contents())
    return folder / NAME
