"""Check this computer."""

from PySide6.QtWidgets import QWidget

from deprisk_desktop.gui.dialogs.base import Dialog
from deprisk_desktop.gui.widgets.basics import STRETCH, label
from deprisk_desktop.study.doctor import Finding, examine


class DoctorDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "This computer")
        self.findings = label("Checking…", wrap=True)
        self.lay_out(self.findings, STRETCH)
        self.resize(680, 460)
        self.lane.request(self, examine, self._show)

    def _show(self, findings: list[Finding]) -> None:
        self.findings.setText("\n\n".join(f"{f.subject}: {'' if f.ok else 'FAILED. '}{f.detail}" for f in findings))
