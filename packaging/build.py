"""Build this system's installer into `dist`: `python packaging/build.py`, after `build_engine.py`.

It signs when the variables in docs/installing.md are set.
"""

import os
import platform
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import licences

from deprisk_desktop import __version__
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.study.library import download_starter

NAME, HERE = "DepRisk Desktop", Path(__file__).resolve().parent
BUILD, DIST = HERE.parent / "build", HERE.parent / "dist"
OUT = f"DepRisk-{__version__}-{platform.system()}-{platform.machine()}"


def run(*command: object) -> None:
    if subprocess.call(list(map(str, command))):
        sys.exit(f"{command[0]} failed.")  # the rest of the command may hold a password


def draw_icons() -> None:
    from PIL import Image
    from PySide6.QtGui import QGuiApplication, QIcon

    app = QGuiApplication(["", "-platform", "offscreen"])
    QIcon(str(HERE.parent / "resources" / "icons" / "app.svg")).pixmap(512, 512).save(str(BUILD / "app.png"))
    app.shutdown()
    for kind in ("ico", "icns"):
        Image.open(BUILD / "app.png").save(BUILD / f"app.{kind}")


def linux() -> None:
    shutil.copy(HERE / "linux" / "install.sh", DIST / NAME)
    with tarfile.open(DIST / f"{OUT}.tar.gz", "w:gz", compresslevel=4) as archive:
        archive.add(DIST / NAME, NAME)


def windows() -> None:
    def sign(*files: Path) -> None:
        if certificate := os.environ.get("WINDOWS_CERTIFICATE_FILE"):
            tool = max(Path(os.environ["PROGRAMFILES(X86)"]).glob("Windows Kits/10/bin/*/x64/signtool.exe"))
            stamp = "/tr", "http://timestamp.digicert.com", "/td", "sha256"
            run(
                tool,
                "sign",
                "/f",
                certificate,
                "/p",
                os.environ["CERTIFICATE_PASSWORD"],
                "/fd",
                "sha256",
                *stamp,
                *files,
            )

    sign(*(DIST / NAME).glob("*.exe"))
    values = {"VERSION": __version__, "FOLDER": DIST / NAME, "ICON": BUILD / "app.ico", "OUT": DIST / f"{OUT}.exe"}
    run("makensis", *(f"-D{name}={value}" for name, value in values.items()), HERE / "windows" / "installer.nsi")
    sign(DIST / f"{OUT}.exe")


def macos() -> None:
    stage, image, identity = BUILD / "image", DIST / f"{OUT}.dmg", os.environ.get("MACOS_IDENTITY")
    shutil.rmtree(stage, ignore_errors=True)
    run("ditto", DIST / f"{NAME}.app", stage / f"{NAME}.app")
    (stage / "Applications").symlink_to("/Applications")
    if identity:
        hardened = "--options", "runtime", "--entitlements", HERE / "macos" / "entitlements.plist"
        run("codesign", "--force", "--deep", "--timestamp", *hardened, "--sign", identity, stage / f"{NAME}.app")
    run("hdiutil", "create", "-volname", NAME, "-srcfolder", stage, "-ov", "-format", "UDZO", image)
    if identity and (account := os.environ.get("APPLE_ID")):
        run("codesign", "--timestamp", "--sign", identity, image)
        login = "--apple-id", account, "--team-id", os.environ["APPLE_TEAM"], "--password", os.environ["APPLE_PASSWORD"]
        run("xcrun", "notarytool", "submit", image, *login, "--wait")
        run("xcrun", "stapler", "staple", image)


if __name__ == "__main__":
    download_starter(Job())
    draw_icons()
    licences.write(BUILD / "THIRD-PARTY-LICENCES.txt", BUILD / "engine")
    run(
        sys.executable,
        "-m",
        "PyInstaller",
        "--noconfirm",
        "--workpath",
        BUILD,
        "--distpath",
        DIST,
        HERE / "deprisk.spec",
    )
    shutil.copy(BUILD / "THIRD-PARTY-LICENCES.txt", DIST / NAME)
    {"win32": windows, "darwin": macos}.get(sys.platform, linux)()
