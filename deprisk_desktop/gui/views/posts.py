"""Search, filter and read the posts."""

import functools

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLineEdit, QSplitter, QWidget

from deprisk_desktop.domain.posts import iso_day
from deprisk_desktop.domain.results import Listing, Results, Selection
from deprisk_desktop.domain.wording import capitalised, counted, shortened
from deprisk_desktop.gui.lanes import Lane
from deprisk_desktop.gui.theme import icon
from deprisk_desktop.gui.widgets.array_table import ArrayTable, Column, ranks
from deprisk_desktop.gui.widgets.badges import Badge, BadgeDelegate
from deprisk_desktop.gui.widgets.basics import STRETCH, button, choose, column, combo, frame, label, offer, row
from deprisk_desktop.gui.widgets.empty_state import OrEmpty
from deprisk_desktop.gui.widgets.post_panel import PostPanel
from deprisk_desktop.study import browsing
from deprisk_desktop.study.projects import Project

MEASURE, PERSON, COMMUNITY, DATE = 0, 2, 3, 4


class PostsView(QWidget):
    def __init__(self, project: Project, reading: Lane) -> None:
        super().__init__()
        self._project, self._reading = project, reading
        self._results: Results | None = None
        self.listed: Results | None = None

        self.search = QLineEdit(placeholderText='Search: words, "a phrase", or sleep*', clearButtonEnabled=True)
        self.search.setAccessibleName("Search the posts")
        self.search.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        pause = QTimer(self, singleShot=True, interval=180)
        pause.timeout.connect(self._list_from_top)
        self.search.textEdited.connect(lambda: pause.start())
        self._offered: object = None
        self.band, self.answer = combo("Band", self._list_from_top), combo("Answer", self._list_from_top, 18)
        self.count = label(role="muted")
        self.count.setMinimumWidth(96)
        self.count.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)

        opening = functools.lru_cache(2000)(lambda post: browsing.opening(project, post))
        columns = [
            Column("Severity", 200, Badge.of, lambda r: r.gravity, BadgeDelegate),
            Column("Post", 0, lambda r, n: opening(int(r.post[n])), lambda r: r.post),
            Column(
                "Person",
                92,
                lambda r, n: r.names.people.get(r.person[n], ""),
                lambda r: ranks(r.person, r.names.people),
            ),
            Column(
                "Community",
                108,
                lambda r, n: r.names.communities.get(r.community[n], ""),
                lambda r: ranks(r.community, r.names.communities),
            ),
            Column("Date", 96, lambda r, n: iso_day(r.time[n]), lambda r: r.time),
        ]
        self.table = ArrayTable("Posts", columns, 0, Qt.SortOrder.DescendingOrder)
        self.table.sort_changed.connect(self._list_from_top)
        self.table.row_chosen.connect(lambda number: self.listed and self.panel.show_post(self.listed, number))
        self.panel = PostPanel(project)

        split = QSplitter(handleWidth=12, childrenCollapsible=False)
        split.addWidget(frame(column(self.table, margin=6)))
        split.addWidget(self.panel)
        split.setSizes([790, 360])
        self.body = OrEmpty(split)
        filters = row(self.search, self.band, self.answer, self.count, grow=self.search)
        self._listing: Listing | None = None
        self.only = label(role="heading")
        self._limit = frame(row(self.only, button("Show all posts", self._show_all, "link"), STRETCH), "page")
        self._limit.hide()
        self.setLayout(column(filters, self._limit, self.body, margin=16, spacing=12, grow=self.body))

    def show_results(self, results: Results) -> None:
        self._results = results
        self._offer(results)
        self._list()

    def narrow(self, results: Results, behind: Selection | Listing) -> None:
        """Prepare to list exactly the posts behind a chart's mark."""
        self._offer(results)
        selection, self._listing = (behind, None) if isinstance(behind, Selection) else (Selection(), behind)
        self.only.setText(f"Only: {shortened(self._listing.title, 90)}" if self._listing else "")
        self.search.clear()
        choose(self.band, selection.band)
        choose(self.answer, selection.label)
        self.table.clear_choice()

    def _show_all(self) -> None:
        self._listing = None
        self._list_from_top()

    def _offer(self, results: Results) -> None:
        """A choice that was made of other bands or labels lapses."""
        scheme, measure = results.scheme, results.measure
        if self._offered == (scheme, measure):
            return
        self._offered = scheme, measure
        bands = [(capitalised(band.name), number) for number, band in enumerate(measure.bands)]
        offer(self.band, [("Any band" if measure.named_ranges else "Any answer", None), *bands, ("Not rated", -1)])
        labels = [(label.title, number) for number, label in enumerate(scheme.labels)]
        offer(self.answer, [(f"Any {scheme.label_noun}", None), *labels])
        self.answer.setVisible(len(scheme.questions) > 1)
        for box in (self.band, self.answer):
            choose(box, None)
        self.table.retitle(MEASURE, shortened(measure.title, 26))
        self.table.clear_choice()

    def _list_from_top(self) -> None:
        self.table.clear_choice()
        self._list()

    def _list(self) -> None:
        if (results := self._results) is None:
            return
        selection = Selection(band=self.band.currentData(), label=self.answer.currentData())
        query, sort = self.search.text().strip(), self.table.sorter()
        self._limit.setVisible((listing := self._listing) is not None)

        def find() -> tuple[Results, np.ndarray]:
            found = results.select(selection)
            if listing:
                found = found.take(np.isin(found.post, listing.posts()))
            if query:
                found = found.take(np.isin(found.post, browsing.search(self._project, query)))
            return found, sort(found)

        self._reading.request(self, find, self._show)

    def _show(self, found: tuple[Results, np.ndarray]) -> None:
        self.listed, order = found
        names = self.listed.names
        self.count.setText(counted(len(order), "post"))
        self.table.setColumnHidden(PERSON, not names.people)
        self.table.setColumnHidden(COMMUNITY, not names.communities)
        self.table.setColumnHidden(DATE, bool(np.isnan(self.listed.time).all()))
        self.table.show_rows(self.listed, order, self.listed.post)
        if len(order):
            self.body.show_content()
        else:
            self.body.show_empty(
                "No post matches", "Try fewer words, end a word with * to match its endings, or widen the filters."
            )
