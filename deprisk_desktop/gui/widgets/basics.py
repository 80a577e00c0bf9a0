"""Small builders. Qt guesses whether text is HTML; everything here keeps it plain."""

import html
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QBoxLayout,
    QComboBox,
    QFileDialog,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMessageBox,
    QPlainTextEdit,
    QPushButton,
    QSpinBox,
    QTableView,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from deprisk_desktop.domain.errors import explain

STRETCH = None
ROW_HEIGHT = 32
LIST_ROW_HEIGHT = 38
Item = QWidget | QLayout | None


def having[Q: QObject](target: Q, **properties: object) -> Q:
    """Set Qt properties by name. The constructors' type stubs leave out inherited ones."""
    for name, value in properties.items():
        if not target.setProperty(name, value):
            raise AttributeError(name)
    return target


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    widget = QLabel(text)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setProperty("role", role)
    widget.setWordWrap(wrap)
    return widget


def button(text: str, action: Callable[[], object], role: str = "") -> QPushButton:
    widget = QPushButton(text)
    widget.setProperty("role", role)
    widget.setAutoDefault(False)
    widget.clicked.connect(lambda: action())
    return widget


def combo(name: str, changed: Callable[[], object], characters: int = 12) -> QComboBox:
    """`changed` follows the user's choices only, not the program's."""
    widget = QComboBox()
    widget.setAccessibleName(name)
    widget.setToolTip(name)
    widget.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    widget.setMinimumContentsLength(characters)
    widget.setMinimumWidth(80)  # it gives way on a small screen
    widget.activated.connect(lambda: changed())
    return widget


def number_box(name: str, lowest: int, highest: int, value: int = 0) -> QSpinBox:
    return having(QSpinBox(minimum=lowest, maximum=highest, value=value), accessibleName=name, maximumWidth=92)


def text_box(hint: str, height: int) -> QPlainTextEdit:
    return having(QPlainTextEdit(placeholderText=hint, tabChangesFocus=True), minimumHeight=height)


def offer(widget: QComboBox, choices: Sequence[tuple[str, object]]) -> None:
    """Set a combo box's texts and values, keeping the choice where it still exists."""
    if widget.property("offered") != (offered := hash(tuple(choices))):
        chosen = widget.currentData()
        widget.setProperty("offered", offered)
        widget.clear()
        for text, value in choices:
            widget.addItem(text, value)
        choose(widget, chosen)


def choose(widget: QComboBox, value: object) -> None:
    widget.setCurrentIndex(0 if value is None else max(0, widget.findData(value)))


def tooltip(text: str) -> str:
    return f"<span style='white-space: pre'>{html.escape(text)}</span>"


def row(*items: Item, spacing: int = 8, margin: int = 0, grow: Item = None) -> QBoxLayout:
    return _filled(QHBoxLayout(), items, spacing, margin, grow)


def column(*items: Item, spacing: int = 8, margin: int = 0, grow: Item = None) -> QBoxLayout:
    return _filled(QVBoxLayout(), items, spacing, margin, grow)


def form(*rows: tuple[str, QWidget | QLayout]) -> QFormLayout:
    layout = having(QFormLayout(), spacing=8)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for title, field in rows:
        layout.addRow(label(title), field)
        if isinstance(field, QWidget) and title:
            field.setAccessibleName(title)
    return layout


def _filled(layout: QBoxLayout, items: Iterable[Item], spacing: int, margin: int, grow: Item) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, int(item is grow))
        else:
            layout.addWidget(item, int(item is grow))
    return layout


def frame(layout: QLayout, name: str = "card") -> QFrame:
    widget = QFrame()
    widget.setObjectName(name)
    widget.setLayout(layout)
    return widget


def style_table(table: QTableView, name: str) -> None:
    table.setAccessibleName(name)
    table.setShowGrid(False)
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
    table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
    table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
    table.verticalHeader().hide()
    table.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
    table.horizontalHeader().setHighlightSections(False)
    table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)


class TextTable(QTableWidget):
    """A few rows of text."""

    def __init__(self, name: str) -> None:
        super().__init__()
        style_table(self, name)
        self.horizontalHeader().setStretchLastSection(True)

    def fill(self, headings: Sequence[str], rows: Sequence[Sequence[str]], widest: int = 300) -> None:
        self.setColumnCount(len(headings))
        self.setRowCount(len(rows))
        self.setHorizontalHeaderLabels(list(headings))
        for number, cells in enumerate(rows):
            for place, cell in enumerate(cells):
                self.setItem(number, place, QTableWidgetItem(" ".join(cell[:300].split())))
        for place in range(len(headings) - 1):  # the last one stretches
            self.resizeColumnToContents(place)
            self.setColumnWidth(place, min(self.columnWidth(place) + 12, widest))


def message(parent: QWidget, title: str, text: str, icon: QMessageBox.Icon = QMessageBox.Icon.NoIcon) -> QMessageBox:
    """A box that the caller may add to, and then opens."""
    box = QMessageBox(icon, title, text, QMessageBox.StandardButton.Ok, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def tell(parent: QWidget, words: str | list[str]) -> None:
    """No more than a screen can hold."""
    lines = words.splitlines() if isinstance(words, str) else words
    shown = [line[:600] for line in lines[:30]] + [f"And {len(lines) - 30:,} more lines."] * (len(lines) > 30)
    message(parent, "DepRisk", "\n".join(shown)).open()


def show_error(parent: QWidget, error: BaseException) -> QMessageBox:
    box = message(parent, "DepRisk", explain(error), QMessageBox.Icon.Warning)
    box.open()
    return box


def ask_save_path(parent: QWidget, title: str, suggestion: Path, kinds: Sequence[str]) -> Path | None:
    """The suffix is added before the dialog asks about replacing a file, never after."""
    dialog = QFileDialog(parent, title, str(suggestion))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    filters = {f"{kind.upper()} (*.{kind})": kind for kind in kinds}
    dialog.setNameFilters(list(filters))
    dialog.setDefaultSuffix(kinds[0])
    dialog.filterSelected.connect(lambda name: dialog.setDefaultSuffix(filters[name]))
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return path
