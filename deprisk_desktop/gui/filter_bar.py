"""The bar that picks the run, its measure, and the posts that every view shows."""

from datetime import date

from PySide6.QtCore import QDate, QSignalBlocker, Signal
from PySide6.QtWidgets import QDateEdit, QFrame

from deprisk_desktop.domain.measures import measures_of
from deprisk_desktop.domain.ratings import Run
from deprisk_desktop.domain.results import Results, Selection
from deprisk_desktop.gui.widgets.basics import STRETCH, button, choose, combo, having, label, offer, row


class FilterBar(QFrame):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("topBar")
        self.run = combo("Run", self.changed.emit, 21)
        self.measure = combo("Measure", self.changed.emit, 11)
        self.dataset = combo("Dataset", self.changed.emit, 11)
        self.community = combo("Community", self.changed.emit, 14)
        self.where = combo("Other columns", self.changed.emit, 10)
        self._wheres: list[tuple[str, str]] = []
        self.first_day, self.last_day = (
            having(
                QDateEdit(), calendarPopup=True, displayFormat="yyyy-MM-dd", keyboardTracking=False, accessibleName=name
            )
            for name in ("First day", "Last day")
        )
        self._dates = (self.first_day, label("to", "muted"), self.last_day)
        self._days: tuple[date, date] | None = None
        for box in (self.measure, self.dataset, self.community, self.where):
            box.setMinimumWidth(64)
        for edit in (self.first_day, self.last_day):
            edit.dateChanged.connect(self.changed)
        self._clear = button("Clear filters", self.clear, "link")
        filters = row(label("Show", "muted"), self.dataset, self.community, self.where, *self._dates, self._clear)
        self.setLayout(row(row(label("Run", "muted"), self.run, self.measure), filters, STRETCH, spacing=12))
        self.setContentsMargins(16, 9, 16, 9)

    def selection(self) -> Selection:
        """A date left at the edge of the data is no limit, so undated posts stay in."""
        first, last = (date(*edit.date().getDate()) for edit in (self.first_day, self.last_day))
        return Selection(
            self.dataset.currentData(),
            self.community.currentData(),
            first if self._days and first > self._days[0] else None,
            last if self._days and last < self._days[1] else None,
            where=self._wheres[self.where.currentIndex() - 1] if self.where.currentIndex() > 0 else None,
        )

    def show_choices(self, runs: list[Run], results: Results, days: tuple[date, date] | None) -> None:
        names, scheme = results.names, results.scheme
        offer(self.run, [(run.title, run.id) for run in runs] or [("None yet", None)])
        choose(self.run, results.run and results.run.id)
        default, *others = measures_of(scheme)
        offer(self.measure, [(default.title, None), *((m.title, scheme.names[m.question or 0]) for m in others)])
        self.measure.setVisible(bool(others and runs))
        offer(self.dataset, [("All datasets", None), *((name, number) for number, name in names.datasets.items())])
        offer(self.community, [("All communities", None), *((name, n) for n, name in names.communities.items())])
        self._wheres = [(name, value) for name, field in names.fields.items() for value in field.values]
        offer(self.where, [("Any group", None), *((": ".join(pair), "\0".join(pair)) for pair in self._wheres)])
        self.where.setVisible(bool(self._wheres))
        for box, choices in ((self.run, runs), (self.dataset, names.datasets), (self.community, names.communities)):
            box.setEnabled(bool(choices))
        selection = self.selection()
        if days != self._days:
            self._days = days
            self._set_days(selection.first_day, selection.last_day)
        for widget in self._dates:
            widget.setVisible(days is not None)
        self._clear.setVisible(selection != Selection())

    def narrow(self, selection: Selection) -> None:
        """Add these limits to the present ones."""
        now = self.selection()
        choose(self.community, selection.community or now.community)
        firsts, lasts = (
            filter(None, (now.first_day, selection.first_day)),
            filter(None, (now.last_day, selection.last_day)),
        )
        self._set_days(max(firsts, default=None), min(lasts, default=None))

    def clear(self) -> None:
        for box in (self.dataset, self.community, self.where):
            choose(box, None)
        self._set_days(None, None)
        self.changed.emit()

    def _set_days(self, first: date | None, last: date | None) -> None:
        if self._days:
            for edit, day in ((self.first_day, first or self._days[0]), (self.last_day, last or self._days[1])):
                with QSignalBlocker(edit):
                    edit.setDate(QDate(day.year, day.month, day.day))
