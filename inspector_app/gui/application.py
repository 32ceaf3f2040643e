"""Starting the window."""

import sys
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from inspector_app.core.folders import shipped
from inspector_app.gui.errors import report_error
from inspector_app.gui.housekeeping import keep_house
from inspector_app.gui.main_window import MainWindow


def run_window(files: Sequence[str] = ()) -> int:
    application = QApplication(sys.argv[:1])
    application.setApplicationName("Stereo Inspector")
    application.setDesktopFileName("stereo-inspector")
    application.setWindowIcon(QIcon(str(shipped("resources") / "icons" / "stereo-inspector.svg")))
    window = MainWindow()
    sys.excepthook = lambda _kind, error, _trace: report_error(window.context, error)
    window.show()
    QTimer.singleShot(0, partial(keep_house, window.context))
    if files:
        QTimer.singleShot(0, partial(window.context.open_files, files))
    return application.exec()
