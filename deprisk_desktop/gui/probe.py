"""Run as a process of its own, since Qt aborts the one that it cannot start in."""

from PySide6.QtWidgets import QApplication

if __name__ == "__main__":
    QApplication([])
