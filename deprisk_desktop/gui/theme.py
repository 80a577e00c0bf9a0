"""Light and dark looks, following the system unless the user chose one."""

from dataclasses import asdict
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from deprisk_desktop.locations import shipped
from deprisk_desktop.reports.palette import DARK, LIGHT, Palette
from deprisk_desktop.study import settings

APPEARANCES = ("System", "Light", "Dark")
_Role = QPalette.ColorRole


def colours() -> Palette:
    return DARK if QApplication.palette().window().color() == QColor(DARK.window) else LIGHT


def icon(name: str) -> QIcon:
    return QIcon(str(shipped("resources", "icons", f"{name}.svg")))


def set_appearance(name: str) -> None:
    settings.set_appearance(name)
    apply_theme()


def apply_theme() -> None:
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    system = DARK if app.styleHints().colorScheme() == Qt.ColorScheme.Dark else LIGHT
    chosen = {"Light": LIGHT, "Dark": DARK}.get(settings.appearance(), system)
    palette = QPalette(QColor(chosen.card), QColor(chosen.window))
    for colour, roles in (
        (chosen.card, (_Role.Base, _Role.AlternateBase)),
        (chosen.text, (_Role.Text, _Role.WindowText, _Role.ButtonText)),
        (chosen.muted, (_Role.PlaceholderText,)),
        (chosen.accent, (_Role.Highlight, _Role.Accent, _Role.Link)),
        (chosen.on_accent, (_Role.HighlightedText,)),
    ):
        for role in roles:
            palette.setColor(role, QColor(colour))
    for role in (_Role.Text, _Role.WindowText, _Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(chosen.muted))
    app.setPalette(palette)
    sheet = Template(shipped("resources", "window.qss").read_text("utf-8"))
    app.setStyleSheet(sheet.substitute(asdict(chosen), icons=shipped("resources", "icons").as_posix()))
