# pyinstaller --noconfirm resources/hand-out/standalone.spec
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

ROOT = Path(SPECPATH).parents[1]
ICON = None if sys.platform == "linux" else str(ROOT / "resources" / "icons" / "labapp.png")

found = Analysis(
    [str(ROOT / "labapp" / "__main__.py")],
    pathex=[str(ROOT)],
    # Commands and fonts are imported by name, which PyInstaller cannot follow.
    hiddenimports=[
        module
        for package in ("labapp", "chardet", "ziamath", "ziafont")
        for module in collect_submodules(package)
    ],
    module_collection_mode={"labapp": "pyz+py"},  # exports copy functions from the source
    datas=[
        (str(ROOT / "resources"), "labapp/resources"),
        (str(ROOT / "sample_data"), "labapp/sample_data"),
        *collect_data_files("chardet"),
        *collect_data_files("latex2mathml"),
        *collect_data_files("ziamath"),
        *collect_data_files("ziafont"),
        *copy_metadata("labapp", recursive=True),  # the libraries' licences
    ],
    # Libraries import these if they are there, as they are beside the tests.
    excludes=[
        *("IPython", "hypothesis", "jax", "matplotlib", "mypy", "odf", "onnxruntime", "openpyxl"),
        *("pytest", "scipy", "setuptools", "sklearn", "tkinter", "torch"),
        *("fsspec", "hf_xet"),  # parts of the hub's client that one plain download does not use
    ],
)
# Pretrained weights go beside the program, and only if the teacher puts them there.
found.datas = [entry for entry in found.datas if not entry[0].endswith(".safetensors")]
# Qt needs Windows's own ICU, which a copy of Anaconda's would hide.
found.binaries = [entry for entry in found.binaries if Path(entry[0]).name.lower() != "icuuc.dll"]
modules = PYZ(found.pure)
programs = [
    EXE(modules, found.scripts, exclude_binaries=True, name=name, console=console, icon=ICON)
    for name, console in (("labapp", True), ("layer-lab", False))
]
COLLECT(*programs, found.binaries, found.datas, name="layer-lab")
