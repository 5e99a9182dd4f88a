"""Gathers the lab and its libraries into a folder that installs with no network."""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
PLATFORMS = {
    "windows": ["win_amd64"],
    "macos": ["macosx_14_0_arm64"],
    "linux": ["manylinux2014_x86_64", *(f"manylinux_2_{minor}_x86_64" for minor in range(17, 37))],
}
# pip chooses conditional dependencies by the system that it runs on, whatever --platform says.
ONLY_ON_WINDOWS = ["colorama", "tzdata"]


def pip(*words: str | Path) -> None:
    if status := subprocess.call([sys.executable, "-m", "pip", *words]):
        sys.exit(status)


def gather(system: str, pythons: list[str]) -> Path:
    folder = ROOT / "dist" / f"layer-lab-{system}"
    wheels = folder / "wheels"
    shutil.rmtree(wheels, ignore_errors=True)
    pip("wheel", "--no-deps", "--wheel-dir", wheels, ROOT)
    (lab,) = wheels.glob("labapp-*.whl")
    for python in pythons:
        pip(
            *("download", "--only-binary=:all:", "--dest", wheels, "--python-version", python),
            *(f"--platform={platform}" for platform in PLATFORMS[system]),
            *(ONLY_ON_WINDOWS if system == "windows" else []),
            lab,
        )
    shutil.copy(HERE / "install.py", folder)
    return folder


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("system", choices=PLATFORMS)
    parser.add_argument("python", nargs="+", help="the classroom's versions, such as 3.12 3.13")
    arguments = parser.parse_args()
    print(f"Hand out {gather(arguments.system, arguments.python)}")
