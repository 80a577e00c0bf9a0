"""Runs first in an installed app. NumPy and Qt need SSE 4.2, and without it would die on an illegal instruction."""

import ctypes
import platform
import sys

TOO_OLD = "This computer's processor is too old for DepRisk, which needs SSE 4.2 (from about 2010). Use a newer one."


def suits() -> bool:
    if sys.platform == "win32":
        return bool(ctypes.windll.kernel32.IsProcessorFeaturePresent(38))
    if sys.platform != "linux" or platform.machine() != "x86_64":
        return True
    leaf = ctypes.CDLL(None)["__x86_get_cpuid_feature_leaf"]
    leaf.restype = ctypes.POINTER(ctypes.c_uint32)
    return bool(leaf(0)[2] >> 20 & 1)  # CPUID leaf 1, ECX


if not suits():
    if sys.platform == "win32":
        ctypes.windll.user32.MessageBoxW(None, TOO_OLD, "DepRisk Desktop", 0x10)
    sys.exit(TOO_OLD)
