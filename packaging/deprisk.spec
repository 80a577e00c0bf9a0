"""One folder with two programs, the window and the command line. `build.py` prepares its inputs and runs it."""

import re
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

from deprisk_desktop import __version__
from deprisk_desktop.library import starter_files
from deprisk_desktop.library.catalogue import starter

NAME, ROOT = "DepRisk Desktop", Path(SPECPATH).parent
BUILD, PACKAGE = ROOT / "build", "deprisk_desktop"
ICON = BUILD / {"win32": "app.ico", "darwin": "app.icns"}.get(sys.platform, "app.png")
# Parts that nothing here uses. DarkGarden is a font under the GPL. A second copy of ggml would find no processor.
UNUSED = re.compile(
    r"^(lib)?ggml|DarkGarden|libarrow_flight|arrow_python_flight|pyarrow.(include|src|tests|_flight)|Qt.translations"
    r"|platformthemes|egldeviceintegrations|plugins.(generic|tls|networkinformation)|EglF[sS]|libq(eglfs|vnc|linuxfb|pdf)"
)
# Of Linux's own libraries, those that a desktop may lack. The rest, some of them copyleft, come from the user's system.
CARRIED = re.compile(
    r"lib(python|xcb-(cursor|icccm|image|keysyms|render-util|shape|util|xkb)|xkbcommon|ssl|crypto|ffi|bz2|lzma|zstd|sqlite3|mpdec|expat|z\.)"
)

data = [
    (ROOT / "resources", f"{PACKAGE}/resources"),
    (ROOT / "models" / "*.toml", f"{PACKAGE}/models"),
    *((file, f"{PACKAGE}/models/starter") for file in (ROOT / "models" / "starter").iterdir() if file.is_file()),
    *(
        (starter_files.checkpoint_folder(starter()) / f.name, f"{PACKAGE}/models/starter/checkpoint")
        for f in starter().files
    ),
    (BUILD / "THIRD-PARTY-LICENCES.txt", "."),
    (ROOT / "LICENSE", "."),
    (BUILD / "app.png", "."),
    *collect_data_files("py3langid"),
    *(each for name in ("llama-cpp-python", "numpy", "scipy", "matplotlib") for each in copy_metadata(name)),
]
found = Analysis(
    [str(ROOT / "packaging" / "launch.py")],
    pathex=[str(ROOT)],
    binaries=[(str(file), "llama_cpp/lib") for file in (BUILD / "engine").glob("*.*")],
    datas=[(str(source), target) for source, target in data],
    hiddenimports=[*collect_submodules(PACKAGE), *collect_submodules("ijson.backends")],
    hooksconfig={"matplotlib": {"backends": ["Agg", "SVG", "PDF"]}},
    hookspath=[str(ROOT / "packaging" / "hooks")],
    runtime_hooks=[str(ROOT / "packaging" / "hooks" / "check_processor.py")],
    excludes=[
        "readline",
        "dbm",
        "tkinter",
        "pandas",
        "sklearn",
        "statsmodels",
        "torch",
        "transformers",
        "openpyxl",
        "pytest",
        "hypothesis",
        "mypy",
        "hf_xet",
        "setuptools",
    ],
)


def wanted(target: str, source: str) -> bool:
    of_system = sys.platform == "linux" and source.startswith(("/lib", "/usr/lib")) and "python3" not in source
    return not UNUSED.search(target) and not (of_system and not CARRIED.match(target))


binaries, datas = ([each for each in listed if wanted(*each[:2])] for listed in (found.binaries, found.datas))
# Where Python has its own copy of a library, such as OpenSSL, the system's may be too old for it.
binaries = [
    (target, str(own) if (own := Path(sys.base_prefix, "lib", target)).is_file() else source, kind)
    for target, source, kind in binaries
]
# At every start, one would import all of NLTK, and the other make matplotlib list the fonts anew.
scripts = [each for each in found.scripts if each[0] not in ("pyi_rth_nltk", "pyi_rth_mplconfig")]
modules = PYZ(found.pure)
programs = [
    EXE(
        modules,
        scripts,
        [("X utf8", None, "OPTION")],
        name=name,
        console=name != NAME,
        icon=str(ICON),
        exclude_binaries=True,
    )
    for name in (NAME, "deprisk")
]
folder = COLLECT(*programs, binaries, datas, name=NAME)

if sys.platform == "darwin":
    kind = "org.deprisk.project"
    about = {
        "CFBundleExecutable": NAME,
        "LSBackgroundOnly": False,
        "LSMinimumSystemVersion": "13.3",
        "CFBundleDocumentTypes": [
            {"CFBundleTypeName": "DepRisk project", "CFBundleTypeRole": "Editor", "LSItemContentTypes": [kind]}
        ],
        "UTExportedTypeDeclarations": [
            {
                "UTTypeIdentifier": kind,
                "UTTypeConformsTo": ["public.data"],
                "UTTypeTagSpecification": {"public.filename-extension": ["deprisk"]},
            }
        ],
    }
    BUNDLE(
        folder,
        name=f"{NAME}.app",
        icon=str(ICON),
        bundle_identifier="org.deprisk.desktop",
        version=__version__,
        info_plist=about,
    )
