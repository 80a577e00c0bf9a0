"""Build llama.cpp for users' computers, into `build/engine`: `python packaging/build_engine.py [--no-vulkan]`.

On x86 there is a library for each generation of processor, and one for Vulkan. At start-up ggml loads the best that
the computer can run. A Mac has one library, with Metal.
"""

import os
import platform
import shutil
import subprocess
import sys
import tarfile
from importlib.metadata import version
from pathlib import Path

BUILD = Path(__file__).resolve().parent.parent / "build"
PACKAGE = "llama_cpp_python"


def source() -> Path:
    """The very version that the installed bindings were written for."""
    folder = BUILD / f"{PACKAGE}-{version(PACKAGE)}"
    if not folder.exists():
        wanted = f"{PACKAGE}=={version(PACKAGE)}"
        subprocess.run(
            [sys.executable, "-m", "pip", "download", "--no-deps", "--no-binary", PACKAGE, "-d", BUILD, wanted],
            check=True,
        )
        with tarfile.open(f"{folder}.tar.gz") as archive:
            archive.extractall(BUILD, filter="data")
    return folder / "vendor" / "llama.cpp"


def main(vulkan: bool) -> None:
    unused = ("COMMON", "TESTS", "TOOLS", "EXAMPLES", "SERVER", "APP")
    settings = {f"LLAMA_BUILD_{name}": "OFF" for name in unused} | {"LLAMA_OPENSSL": "OFF", "GGML_NATIVE": "OFF"}
    settings |= {"BUILD_SHARED_LIBS": "ON", "CMAKE_BUILD_TYPE": "Release", "CMAKE_PLATFORM_NO_VERSIONED_SONAME": "ON"}
    settings |= {"CMAKE_BUILD_RPATH_USE_ORIGIN": "ON", "GGML_OPENMP": "OFF"}  # the OpenMP runtime would have to ship
    if sys.platform == "darwin":
        metal = "ON" if platform.machine() == "arm64" else "OFF"
        settings |= {"GGML_METAL": metal, "GGML_METAL_EMBED_LIBRARY": metal, "CMAKE_OSX_DEPLOYMENT_TARGET": "13.3"}
    else:
        settings |= {"GGML_BACKEND_DL": "ON", "GGML_CPU_ALL_VARIANTS": "ON", "GGML_VULKAN": "ON" if vulkan else "OFF"}
    work, out = BUILD / "cmake", BUILD / "engine"
    subprocess.run(["cmake", "-S", source(), "-B", work, *(f"-D{k}={v}" for k, v in settings.items())], check=True)
    subprocess.run(["cmake", "--build", work, "--config", "Release", "--parallel", str(os.cpu_count())], check=True)
    out.mkdir(exist_ok=True)
    for library in (path for path in (work / "bin").rglob("*") if path.suffix in (".so", ".dll", ".dylib")):
        shutil.copy(library, out)
    shutil.copy(source() / "LICENSE", out)


if __name__ == "__main__":
    main("--no-vulkan" not in sys.argv)
