"""Seeded random use of the window, with what must hold after every action."""

import random
import time
import weakref
from contextlib import ExitStack
from dataclasses import replace
from unittest import mock

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication, QComboBox

from inspector_app.gui import computing, opening
from inspector_app.gui.inspect import wording
from inspector_app.gui.records import saving
from inspector_app.inspection.archive import load_inspection
from inspector_app.inspection.compute import measure_shot
from inspector_app.measure.annotation import Limit
from tests import scenes
from tests.gui.hands import LEFT, RIGHT, Hands, drag_on, mouse, wheel

CTRL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier
KEYS = "Escape Delete Return Backspace Left Right Up Down B B B L P R A H Z F5".split()  # noqa: SIM905
MENU_ENTRIES = ("Swap left", "Remove this pair", "Zoom in", "Whole photo", "New inspection")


def marks(inspection):
    return [[entry.annotation for entry in shot.entries] for shot in inspection.shots]


def inputs_of(shot, entry):
    return shot.pair, shot.rig, shot.settings, shot.rig_uncertainty, entry.annotation


class Rough:
    def __init__(self, window, folder, seed):
        self.hands, self.context = Hands(window), window.context
        self.model, self.inspect = self.hands.model, self.hands.inspect
        self.random, self.folder = random.Random(seed), folder
        self.pairs = [
            scenes.write(scenes.small_pit(layout), folder / layout)
            for layout in ("parallel", "toed-in")
        ]
        self.measured_from = weakref.WeakKeyDictionary()
        self.discarded, self.measurements = False, 0
        self.actions = {
            self.drag: 22, self.click: 12, self.key: 16, self.undo: 9, self.redo: 5, self.wait: 8,
            self.hover: 3, self.in_cloud: 4, self.tool: 4, self.panel: 4, self.open_pair: 3,
            self.menu: 2, self.other_shot: 3, self.new_rig: 1, self.save: 1, self.reopen: 1,
            self.workspace: 2,
        }  # fmt: skip

    def run(self, steps):
        measure = computing._measure

        def traced(reconstruction, shot, entry):
            result = measure(reconstruction, shot, entry)
            used = replace(shot, pair=reconstruction.pair, rig=reconstruction.rectification.rig)
            self.measured_from[result] = inputs_of(used, entry)
            self.measurements += 1
            return result

        with ExitStack() as stack:
            stack.enter_context(mock.patch.object(computing, "_measure", traced))
            stack.enter_context(mock.patch.object(self.context, "choose_target", self.target))
            for module in (opening, saving):
                stack.enter_context(mock.patch.object(module, "ask", self.answer))
            stack.enter_context(
                mock.patch.object(self.model, "load", self.guarded(self.model.load))
            )
            for _ in range(steps):
                (action,) = self.random.choices(list(self.actions), self.actions.values())
                (action if self.model.shot else self.open_pair)()
                self.pump()
                self.check_what_shows()
            self.check_at_rest()

    def guarded(self, load):
        def checked(*arguments):
            if self.model.shot and not self.discarded:
                assert not self.model.modified, "unsaved work was replaced unasked"
                if self.model.path:
                    assert marks(load_inspection(self.model.path)) == marks(self.model.inspection)
            self.discarded = False
            load(*arguments)

        return checked

    def answer(self, parent, title, text, *choices):
        choice = self.random.choice([*choices, None])
        self.discarded = choice == "Discard"
        return choice

    def target(self, *_):
        return self.folder / f"{self.random.randrange(3)}.inspection"

    def pump(self):
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def check_what_shows(self):
        model = self.model
        if model.reconstruction:
            assert model.reconstruction.pair is model.shot.pair
            assert model.reconstruction.rectification.rig is model.shot.rig
        else:
            assert self.inspect.cloud.view.points is None
        for shot in model.inspection.shots:
            for entry in (e for e in shot.entries if e.result in self.measured_from):
                assert self.measured_from[entry.result] == inputs_of(shot, entry)
        listing = self.inspect.panel.entries
        assert [listing.topLevelItem(i).text(1) for i in range(listing.topLevelItemCount())] == [
            wording.headline(entry, model.inspection.verdicts(entry)) for entry in model.entries
        ]

    def check_at_rest(self):
        """Every number equals a fresh computation, and undoing and redoing all loses nothing."""
        self.model.computing.resume()
        self.rest()
        stack, before = self.model.undo_stack, marks(self.model.inspection)
        index = stack.index()
        stack.setIndex(0)
        stack.setIndex(index)
        self.rest()
        assert marks(self.model.inspection) == before and self.model.settled
        for shot in self.model.inspection.shots:
            if any(entry.result.quantities for entry in shot.entries):
                fresh = measure_shot(shot.without_results())
                for kept, again in zip(shot.entries, fresh.entries, strict=True):
                    assert kept.result.quantities == again.result.quantities

    def rest(self):
        while self.context.jobs.busy():
            self.pump()
            time.sleep(0.002)

    def spot(self, widget):
        return self.random.uniform(0, widget.width()), self.random.uniform(0, widget.height())

    def drag(self):
        photo, entry = self.hands.photo, self.model.entry
        path = [self.spot(photo)]
        if entry and self.random.random() < 0.4:
            path = [photo.to_screen(self.random.choice(entry.annotation.points))]
        for _ in range(self.random.randint(1, 4)):
            path.append([value + self.random.uniform(-120, 120) for value in path[-1]])
        photo.setFocus()
        mouse(photo, "Press", path[0], button := self.random.choice([LEFT] * 9 + [RIGHT]))
        for at in path[1:]:
            mouse(photo, "Move", at, button)
            if self.random.random() < 0.1:
                self.random.choice([self.key, self.undo, self.wait])()
        mouse(photo, "Release", path[-1], button)

    def click(self):
        at = self.spot(self.hands.photo)
        for _ in range(self.random.choice([1, 1, 1, 2])):
            drag_on(self.hands.photo, at)

    def hover(self):
        wheel(self.hands.photo, self.spot(self.hands.photo), self.random.randint(-4, 3))
        mouse(self.hands.photo, "Move", self.spot(self.hands.photo), Qt.MouseButton.NoButton)

    def in_cloud(self):
        view = self.inspect.cloud.view
        drag_on(view, *(self.spot(view) for _ in range(self.random.randint(1, 2))))
        wheel(view, self.spot(view), self.random.randint(-9, 9))
        self.inspect.cloud.colouring.setCurrentIndex(self.random.randrange(4))

    def key(self):
        self.hands.photo.setFocus()
        self.hands.key(self.random.choice(KEYS))

    def undo(self):
        for _ in range(self.random.choice([1, 1, 1, 2, 12])):
            self.hands.key("Z", CTRL)

    def redo(self):
        for _ in range(self.random.choice([1, 2, 12])):
            self.hands.key("Z", CTRL | SHIFT)

    def wait(self):
        end = time.monotonic() + self.random.uniform(0, 0.3)
        while self.context.jobs.busy() and time.monotonic() < end:
            self.pump()
            time.sleep(0.002)

    def tool(self):
        self.random.choice(list(self.inspect.toolbar.tools.values())).trigger()

    def panel(self):
        details, model = self.inspect.panel.details, self.model
        if details.correct.isVisible():
            details.reference.activated.emit(self.random.randrange(4))
            details.correct.click()
        limit = Limit(self.random.choice(["depth", "length"]), self.random.uniform(0, 9))
        model.edit("Set limits", replace(model.inspection, limits=(limit,)))

    def open_pair(self):
        self.context.window.opening.open_dropped(list(self.random.choice(self.pairs)[:2]))
        if self.model.shot is None:
            self.wait()

    def menu(self):
        self.hands.action(self.random.choice(MENU_ENTRIES)).trigger()

    def other_shot(self):
        self.inspect.toolbar.shots.activated.emit(
            self.random.randrange(self.inspect.toolbar.shots.count())
        )
        self.model.select(self.random.choice([None, *range(len(self.model.entries))]))

    def new_rig(self):
        rig = self.model.shot.rig
        self.model.set_rig(replace(rig, translation_mm=rig.translation_mm * 1.02))
        self.hands.action("Apply the current rig").trigger()

    def save(self):
        self.hands.key("S", CTRL)

    def reopen(self):
        if saved := sorted(self.folder.glob("?.inspection")):
            self.context.open_files([self.random.choice(saved)])

    def workspace(self):
        """Visit another workspace, go on working from there, and come back."""
        name = self.random.choice(["Review", "Review", "Calibrate", "Capture"])
        page = self.context.show_workspace(name)
        for _ in range(self.random.randint(0, 5)):
            self.random.choice([self.undo, self.redo, self.wait, self.open_pair])()
            choices = [
                box for box in page.findChildren(QComboBox) if box.isEnabled() and box.count()
            ]
            if name == "Review" and choices:
                box = self.random.choice(choices)
                box.setCurrentIndex(self.random.randrange(box.count()))
                box.activated.emit(box.currentIndex())
            self.pump()
            self.check_what_shows()
        self.context.show_workspace("Inspect")
