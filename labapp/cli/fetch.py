"""labapp fetch"""

import argparse
from pathlib import Path

from tqdm import tqdm

from labapp import pretrained_file
from labapp.project import fetching

tqdm.monitor_interval = 0  # or it leaves a thread behind


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    sources = "a folder, the weights' file, or a .lab project that holds them; uses no network"
    add("--from", dest="source", metavar="PATH", type=Path, help=sources)
    add("--to", metavar="FOLDER", type=Path, help="put them here, such as in a hand-out")
    parser.epilog = (
        f"The network is {pretrained_file.HUB_MODEL} (10 MB, Apache 2.0). "
        "This is the lab's only use of the internet."
    )


def run(arguments: argparse.Namespace) -> int:
    places = [arguments.to] if arguments.to else pretrained_file.folders()
    if kept := pretrained_file.kept_in(*places):
        print(f"The pretrained weights are already in {kept}")
        return 0
    folder = arguments.to or pretrained_file.own_folder()
    fetching.require_room(folder)
    if arguments.source:
        fetching.take_from(arguments.source)
    elif not pretrained_file.is_here():
        layout = "Downloading 10 MB: {percentage:3.0f}%|{bar}| {remaining} left"
        with tqdm(total=1, bar_format=layout, leave=False, disable=None) as bar:
            fetching.download(lambda share: bar.update(share - bar.n))
    print(f"The pretrained weights match their checksum, and are now in {fetching.keep(folder)}")
    return 0
