import subprocess
import sys

# The real entry point. A fault is planted in a mouse handler, where Qt calls Python directly.
FAULTY_RUN = """
import sys
from PySide6.QtCore import QEvent, QPointF, Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication
from inspector_app.cli.main import main
from inspector_app.gui import application
from inspector_app.gui.inspect.photo import PhotoEditor

def work(context):
    at, left = QPointF(9, 9), Qt.MouseButton.LeftButton
    press = QMouseEvent(QEvent.Type.MouseButtonPress, at, at, left, left, Qt.NoModifier)
    QApplication.postEvent(context.window.workspace.photo, press)
    QTimer.singleShot(0, lambda: (print(context.window.banner.text()), context.window.close()))

PhotoEditor.mousePressEvent = lambda *_: 1 / 0
application.keep_house = work
sys.exit(main([]))
"""


def test_the_program_outlives_an_unexpected_error_and_says_where_the_log_is(home):
    done = subprocess.run(
        [sys.executable, "-c", FAULTY_RUN], capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0 and "Traceback" not in done.stderr
    assert str(home / "errors.log") in done.stdout
    assert "ZeroDivisionError" in (home / "errors.log").read_text()
