"""A summary's statements, with citations that lead to their posts."""

import re
from collections.abc import Sequence

from PySide6.QtCore import QEvent, Qt, QUrl, Signal
from PySide6.QtGui import QColor, QFont, QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QTextBrowser

from deprisk_desktop.domain.posts import post_name
from deprisk_desktop.domain.summaries import Statement
from deprisk_desktop.gui.theme import colours


class SummaryText(QTextBrowser):
    cited = Signal(int, list)  # the post, and the statement's quotations

    def __init__(self) -> None:
        super().__init__()
        self.statements: Sequence[Statement] = ()
        self.setObjectName("summary")
        self.setAccessibleName("The summary. Tab moves between citations, and Enter opens one.")
        self.setOpenLinks(False)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextBrowserInteraction)
        self.document().setDocumentMargin(0)
        self.anchorClicked.connect(self._follow)

    def show_statements(self, statements: Sequence[Statement]) -> None:
        """Built piece by piece and never as HTML, so that a post's words stay words."""
        self.statements, part = statements, ""
        self.clear()
        cursor, block, heading = QTextCursor(self.document()), QTextBlockFormat(), QTextCharFormat()
        block.setBottomMargin(6)
        block.setLineHeight(118, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
        heading.setFontWeight(QFont.Weight.Bold)
        cursor.setBlockFormat(block)
        for number, statement in enumerate(statements):
            if number:
                cursor.insertBlock()
            if statement.part != part:
                cursor.insertText(f"{(part := statement.part)}\n", heading)
            cursor.insertText(statement.text, QTextCharFormat())
            for post in statement.posts:
                link = QTextCharFormat()
                link.setAnchor(True)
                link.setAnchorHref(f"#{number}-{post}")
                link.setForeground(QColor(colours().accent))
                link.setToolTip(post_name(post))
                cursor.insertText(" ", QTextCharFormat())
                cursor.insertText(f"[{post}]", link)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self.statements:
            self.show_statements(self.statements)
        super().changeEvent(event)

    def _follow(self, link: QUrl) -> None:
        number, post = map(int, link.fragment().split("-"))
        self.cited.emit(post, re.findall("“([^”]+)”", self.statements[number].text))
