"""Start llama.cpp, and ask what it was built for and which devices it finds."""

import ctypes
import functools
from pathlib import Path

import llama_cpp
import psutil
from llama_cpp._ctypes_extensions import load_shared_library

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.hardware import Gpu, Hardware
from deprisk_desktop.inference.machine import cores

# ggml's kinds of device.
DEDICATED_GPU, INTEGRATED_GPU = 1, 2
_FOLDER = Path(llama_cpp.llama_cpp._base_path)


@llama_cpp.llama_log_callback
def _discard_log(level: int, text: bytes, data: ctypes.c_void_p) -> None:
    pass


@functools.cache
def start_backend() -> None:
    llama_cpp.llama_log_set(_discard_log, ctypes.c_void_p())
    registry = _library("ggml")
    if not registry.ggml_backend_dev_count():  # an installer has a library for each processor, and ggml picks one
        registry.ggml_backend_load_all_from_path(str(_FOLDER).encode())
    if not registry.ggml_backend_dev_count():
        raise DepRiskError("The engine has no build for this processor. Reinstall DepRisk, or use a newer computer.")
    llama_cpp.llama_backend_init()


def _library(name: str) -> ctypes.CDLL:
    return load_shared_library(name, _FOLDER)


def load_model(path: Path, **settings: object) -> llama_cpp.llama_model_p | None:
    start_backend()
    parameters = llama_cpp.llama_model_default_params()
    for name, value in settings.items():
        setattr(parameters, name, value)
    return llama_cpp.llama_model_load_from_file(str(path).encode(), parameters)


def tokenise(vocabulary: llama_cpp.llama_vocab_p, text: str, *, enclosed: bool, marks: bool) -> list[int]:
    """`enclosed` adds the model's opening and closing tokens. Without `marks`, such tokens in the text are text."""
    data = text.encode()
    tokens = (llama_cpp.llama_token * (len(data) + 4))()
    return tokens[: llama_cpp.llama_tokenize(vocabulary, data, len(data), tokens, len(tokens), enclosed, marks)]


def _describe_build() -> str:
    fields = llama_cpp.llama_print_system_info().decode().replace(":", "|").split("|")
    features = [field.split("=")[0].strip() for field in fields if field.strip().endswith("= 1")]
    return f"llama-cpp-python {llama_cpp.__version__} ({', '.join(features)})"


def find_hardware() -> Hardware:
    """llama-cpp-python does not wrap ggml's list of devices, so this calls the libraries that it ships."""
    start_backend()
    registry, base = map(_library, ("ggml", "ggml-base"))
    registry.ggml_backend_dev_get.restype = base.ggml_backend_dev_backend_reg.restype = _Handle
    base.ggml_backend_dev_description.restype = base.ggml_backend_reg_name.restype = ctypes.c_char_p
    gpus = []
    for number in range(registry.ggml_backend_dev_count()):
        device = registry.ggml_backend_dev_get(ctypes.c_size_t(number))
        if (kind := base.ggml_backend_dev_type(device)) in (DEDICATED_GPU, INTEGRATED_GPU):
            free, total = ctypes.c_size_t(), ctypes.c_size_t()
            base.ggml_backend_dev_memory(device, ctypes.byref(free), ctypes.byref(total))
            backend = base.ggml_backend_reg_name(base.ggml_backend_dev_backend_reg(device)).decode()
            backend = {"MTL": "Metal"}.get(backend, backend)
            name = base.ggml_backend_dev_description(device).decode(errors="replace")
            gpus.append(Gpu(name, backend, free.value, own_memory=kind == DEDICATED_GPU and backend != "Metal"))
    dedicated = [gpu for gpu in gpus if gpu.own_memory]  # llama.cpp uses an integrated GPU only if there is no other
    return Hardware(_describe_build(), cores(), psutil.virtual_memory().total, tuple(dedicated or gpus[:1]))


class _Handle(ctypes.c_void_p):
    """ctypes would turn a plain pointer into an int, and cut it to 32 bits when it is passed back."""
