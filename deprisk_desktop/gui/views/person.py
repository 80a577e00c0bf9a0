"""One person's page: their posts over time, their summary, and the post that either leads to."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSplitter

from deprisk_desktop.domain.orders import Scope
from deprisk_desktop.domain.ratings import NOT_LABELLED
from deprisk_desktop.domain.results import Results
from deprisk_desktop.gui.lanes import Lane
from deprisk_desktop.gui.widgets.basics import button
from deprisk_desktop.gui.widgets.chart_card import ChartCard
from deprisk_desktop.gui.widgets.post_panel import PostPanel
from deprisk_desktop.gui.widgets.summary_panel import SummaryPanel
from deprisk_desktop.reports.figures import Chart
from deprisk_desktop.reports.self_state_chart import MeasuredPost, self_state_chart
from deprisk_desktop.reports.time_charts import timeline_chart
from deprisk_desktop.study import browsing
from deprisk_desktop.study.projects import Project


class PersonPage(QSplitter):
    states_wanted, name_wanted = Signal(), Signal(int)

    def __init__(self, project: Project, reading: Lane, drawing: Lane) -> None:
        super().__init__(Qt.Orientation.Vertical, handleWidth=12, childrenCollapsible=False)
        self._project, self._reading = project, reading
        self._states: Results | None = None
        self._measured: Results | None = None
        self.post: int | None = None  # the one that is open, or is to be
        self.person = 0

        self.label_states = button("Label self-states", self.states_wanted.emit, "link")
        self.label_states.setToolTip("For well-being, moments of change and a summary.")
        name = button("Name…", lambda: self.name_wanted.emit(self.person), "link")
        self.card, self.panel = ChartCard(drawing, self.label_states, name), PostPanel(project, wide=True)
        self.card.canvas.setMinimumHeight(110)  # this page does not scroll
        self.card.canvas.chosen.connect(self._open)
        self.summary = SummaryPanel(project, reading)
        self.summary.hide()
        self.summary.text.cited.connect(self._open)
        above = QSplitter(handleWidth=12, childrenCollapsible=False)
        above.addWidget(self.card)
        above.addWidget(self.summary)
        above.setSizes([520, 320])
        self.addWidget(above)
        self.addWidget(self.panel)
        self.setSizes([420, 170])

    def show_person(self, timeline: Results, scope: Scope) -> None:
        def prepare() -> tuple[Chart, Results | None, Results | None]:
            states, measured = browsing.states_and_measure(self._project, timeline)
            name = timeline.names.people[timeline.person[0]]
            chart = timeline_chart(timeline, name) if states is None else self_state_chart(states, measured, name)
            return chart, states, measured

        def show(prepared: tuple[Chart, Results | None, Results | None]) -> None:
            chart, states, measured = prepared
            self._states, self._measured, self.person = states, measured, int(timeline.person[0])
            self.card.show_chart(chart)
            self.label_states.setVisible(states is None or NOT_LABELLED in states.not_rated)
            self.summary.setVisible(states is not None)
            if states is not None:
                self.summary.show_person(states, scope)
            gravest = timeline.post[np.nan_to_num(timeline.gravity, nan=-np.inf).argmax()]
            kind = int if timeline is states else MeasuredPost
            self._open(self.post if self.post is not None and self.post in timeline.post else kind(gravest))

        self._reading.request(self, prepare, show)

    def _open(self, post: int, quoted: Sequence[str] = ()) -> None:
        by_measure = self._states is None or (isinstance(post, MeasuredPost) and self._measured is not None)
        if (results := self._measured if by_measure else self._states) is not None and post in results.post:
            self.post = post
            self.card.canvas.ring(post)
            self.panel.show_post(results, int(np.flatnonzero(results.post == post)[0]), quoted)
