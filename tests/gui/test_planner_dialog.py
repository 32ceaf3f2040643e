from PySide6.QtCore import Qt

from inspector_app.gui.planner_dialog import PlannerDialog
from inspector_app.simulate.rigs import make_rig


def test_the_loaded_rig_then_typed_figures(qtbot):
    dialog = PlannerDialog(make_rig("toed-in"), None)
    qtbot.addWidget(dialog)
    dialog.show()

    def enter(title, text):
        dialog.fields[title].selectAll()
        qtbot.keyClicks(dialog.fields[title], text)
        qtbot.keyClick(dialog.fields[title], Qt.Key.Key_Return)

    assert dialog.fields["Baseline, mm"].text() == "50"
    assert not dialog.fields["Baseline, mm"].isEnabled()
    assert dialog.answer.text().startswith("Yes")
    dialog.use_rig.click()
    enter("Focal length, px", "336")
    enter("Baseline, mm", "80,0")
    enter("Matcher noise, px", "2.131")
    enter("Working distance, mm", "1200")
    assert dialog.isVisible() and dialog.answer.text().startswith("No")
    assert dialog.figures["Depth U95"].text() == "± 228 mm"
    enter("Baseline, mm", "wide")
    assert dialog.answer.text().startswith("Baseline, mm: 'wide'")
    assert dialog.figures["Depth U95"].text() == "–"


def test_with_no_rig_it_starts_from_usual_figures(qtbot):
    dialog = PlannerDialog(None, None)
    qtbot.addWidget(dialog)
    assert not dialog.use_rig.isEnabled()
    assert dialog.figures["Nearest distance"].text() == "131 mm"
