"""A table over arrays of any length. Cells are made as they are shown, and sorting happens in the background."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QStyledItemDelegate, QTableView

from deprisk_desktop.gui.widgets.basics import style_table

Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole


@dataclass(frozen=True)
class Column:
    title: str
    width: int  # 0 takes the room that is left
    cell: Callable[[Any, int], object]  # from the data and a row of it
    sort_key: Callable[[Any], np.ndarray]  # numbers; NaN always sorts last
    delegate: type[QStyledItemDelegate] | None = None  # paints the cell, which it finds under UserRole
    least: int = 104  # where it takes the room that is left


def ranks(numbers: np.ndarray, names: dict[int, str]) -> np.ndarray:
    """A sort key that puts numbered things in the order of their names."""
    table = np.full(max(names, default=0) + 1, np.nan)
    table[sorted(names, key=lambda number: names[number].casefold())] = np.arange(len(names))
    return table[numbers]


class ArrayTable(QTableView):
    sort_changed = Signal()
    row_chosen = Signal(int)  # a row of the data, not of the screen

    def __init__(self, name: str, columns: Sequence[Column], sort_column: int, order: Qt.SortOrder) -> None:
        super().__init__()
        self._model = _Model(columns)
        self._keys = np.empty(0, int)
        self.setModel(self._model)
        style_table(self, name)
        header = self.horizontalHeader()
        for number, column in enumerate(columns):
            self.setColumnWidth(number, column.width)
            if column.delegate:
                self.setItemDelegateForColumn(number, column.delegate(self))
        header.setSectionsClickable(True)
        header.setSortIndicatorShown(True)
        header.setSortIndicator(sort_column, order)
        header.sortIndicatorChanged.connect(self.sort_changed)
        self.selectionModel().currentRowChanged.connect(self._announce)
        self.setAccessibleDescription("Space sorts by the column of the current cell.")

    def sorter(self) -> Callable[[Any], np.ndarray]:
        """The present sort, as a function that another thread may call."""
        header = self.horizontalHeader()
        key = self._model.columns[header.sortIndicatorSection()].sort_key
        sign = 1 if header.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder else -1
        return lambda data: np.argsort(sign * key(data), kind="stable")

    def show_rows(self, data: Any, order: np.ndarray, keys: np.ndarray, wanted: int | None = None) -> None:
        """`keys` name the data's rows. The chosen one stays chosen, unless another is `wanted`."""
        place = self.currentIndex()
        kept = self._keys[place.row()] if wanted is None and place.isValid() else wanted
        scroll, self._keys = self.verticalScrollBar().value(), keys[order]
        self._model.replace(data, order)
        if len(order):
            found = np.flatnonzero(self._keys == kept)
            self.setCurrentIndex(self._model.index(int(found[0]) if len(found) else 0, max(0, place.column())))
            if wanted is None and len(found):
                self.verticalScrollBar().setValue(scroll)

    def retitle(self, column: int, title: str) -> None:
        self._model.titles[column] = title
        self._model.headerDataChanged.emit(Qt.Orientation.Horizontal, column, column)

    def clear_choice(self) -> None:
        """The next rows will be shown from the top."""
        self.selectionModel().clear()

    def updateGeometries(self) -> None:
        """A column with no width of its own takes what is left, but is never squeezed away."""
        for number, column in enumerate(self._model.columns):
            if not column.width and not self.isColumnHidden(number):
                others = self.horizontalHeader().length() - self.columnWidth(number)
                self.setColumnWidth(number, max(column.least, self.viewport().width() - others))
        super().updateGeometries()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() != Qt.Key.Key_Space or not self.currentIndex().isValid():
            super().keyPressEvent(event)
            return
        header, rising = self.horizontalHeader(), Qt.SortOrder.AscendingOrder
        order = Qt.SortOrder.DescendingOrder if header.sortIndicatorOrder() == rising else rising
        header.setSortIndicator(self.currentIndex().column(), order)

    def _announce(self, current: QModelIndex) -> None:
        if current.isValid():
            self.row_chosen.emit(int(self._model.order[current.row()]))


class _Model(QAbstractTableModel):
    def __init__(self, columns: Sequence[Column]) -> None:
        super().__init__()
        self.columns, self.titles = columns, [column.title for column in columns]
        self.order = np.empty(0, int)
        self._data: Any = None

    def replace(self, data: Any, order: np.ndarray) -> None:
        self.beginResetModel()
        self._data, self.order = data, order
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.order)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> object:
        is_title = role == _Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self.titles[section] if is_title else None

    def data(self, index: Index, role: int = _Role.DisplayRole) -> object:
        column = self.columns[index.column()]
        if role == (_Role.UserRole if column.delegate else _Role.DisplayRole):
            return column.cell(self._data, int(self.order[index.row()]))
        if role == _Role.AccessibleTextRole:
            return str(column.cell(self._data, int(self.order[index.row()])))
        return None
