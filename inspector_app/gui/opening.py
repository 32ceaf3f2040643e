"""Opening what the user chose, dropped or named: inspections, photos and calibrations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from inspector_app.calibration.rig_import import RIG_SUFFIXES, read_rig, understand_rig
from inspector_app.core.folders import state_folder
from inspector_app.core.pair import Pair
from inspector_app.core.pair_names import PHOTO_SUFFIXES, PairFiles, find_pairs, is_photo, pair_name
from inspector_app.core.photo_files import read_pair, swapped
from inspector_app.core.progress import Progress
from inspector_app.core.refusal import Refusal
from inspector_app.core.rig import Rig
from inspector_app.core.rig_file import rig_text, write_rig
from inspector_app.gui.context import Context
from inspector_app.gui.widgets import ask
from inspector_app.inspection.document import Inspection, Shot
from inspector_app.simulate.samples import Sample

MOST_PAIRS = 50


@dataclass(frozen=True)
class _Opened:
    name: str
    pair: Pair
    rig: Rig | None
    notes: tuple[str, ...]  # what the user should know about the choice of rig


def same_rig(first: Rig, second: Rig) -> bool:
    return first is second or rig_text(first) == rig_text(second)


class Opening:
    def __init__(self, context: Context) -> None:
        self._context, self._model = context, context.model
        remembered = state_folder() / "current-rig.yaml"
        if remembered.exists():
            try:
                self._model.rig = read_rig(remembered)
            except Refusal as refusal:
                context.refuse(refusal)
        context.model.rig_changed.connect(lambda: write_rig(context.model.rig, remembered))  # type: ignore[arg-type]

    def start_anew(self) -> None:
        if self._context.may_leave():
            self._context.jobs.drop("open")
            self._model.load(Inspection())
            self._show_inspect()

    def choose(self) -> None:
        known = _patterns((*self._context.openers, *PHOTO_SUFFIXES, *RIG_SUFFIXES))
        kinds = f"Photos, inspections and calibrations ({known});;All files (*)"
        self.open(self._context.choose_files("Open a pair or an inspection", kinds))

    def choose_more(self) -> None:
        kinds = f"Photos ({_patterns(PHOTO_SUFFIXES)});;All files (*)"
        self.open(self._context.choose_files("Add a pair to this inspection", kinds), add=True)

    def choose_rig(self, apply: bool = False) -> None:
        """Make a calibration file the current rig and, with `apply`, this pair's too."""

        def take(rig: Rig) -> None:
            self._model.set_rig(rig)
            if apply:
                self.apply_current_rig()

        kinds = f"Calibrations ({_patterns(RIG_SUFFIXES)});;All files (*)"
        if paths := self._context.choose_files("Open a calibration", kinds):
            self._open_rig(paths, take)

    def apply_current_rig(self) -> None:
        rig, every_shot = self._model.rig, False
        if len(self._model.inspection.shots) > 1:
            text = "Their measurements are computed again with it. This can be undone."
            choice = ask(self._context.window, "Apply the rig", text, "This pair", "Every pair")
            rig, every_shot = rig if choice else None, choice == "Every pair"
        if rig and self._model.shot:
            self._context.window.banner.hide()
            self._model.apply_rig(rig, every_shot)

    def swap_eyes(self) -> None:
        if shot := self._model.shot:
            self._model.edit_shot("Swap eyes", pair=swapped(shot.pair), imported_disparity=None)

    def open_sample(self, sample: Sample) -> None:
        """Open a sample with its own rig, which never takes the place of the user's."""

        def read(progress: Progress) -> list[_Opened]:
            pair = read_pair(sample.left, sample.right)
            return [_Opened(sample.title, pair, read_rig(sample.rig), ())]

        self._context.jobs.start("open", read, partial(self._show, add=False), title="Opening")

    def open_dropped(self, paths: list[Path]) -> None:
        """Open files; where there is work on show, ask whether photos belong to it."""
        choice: str | None = "New inspection"
        worked_on = self._model.shot and (self._model.modified or self._model.path)
        if worked_on and any(is_photo(path) or path.is_dir() for path in paths):
            text = "Do these photos show the part that is being inspected?"
            choice = ask(self._context.window, "Open photos", text, "Add to it", "New inspection")
        if choice:
            self.open(paths, add=choice == "Add to it")

    def open(self, paths: list[Path], add: bool = False) -> None:
        rigs = [path for path in paths if path.suffix.lower() in RIG_SUFFIXES]
        photos = [path for path in paths if path not in rigs]
        own = [path for path in paths if path.suffix.lower() in self._context.openers]
        if own and len(paths) > 1:
            raise Refusal("An inspection holds its own photos and rig.", "Open it by itself.")
        if own:
            self._context.jobs.drop("open")
            self._context.window.banner.hide()
            self._context.openers[own[0].suffix.lower()](own[0])
        elif rigs:
            self._open_rig(rigs, partial(self._take_rig, photos, add))
        elif photos:
            self._open_photos(photos, add, None)

    def _open_rig(self, paths: list[Path], then: Callable[[Rig], None]) -> None:
        from inspector_app.gui.calibrate.rig_opening import open_rig

        model = self._model
        pair = model.waiting[-1][1] if model.waiting else model.shot and model.shot.pair
        open_rig(self._context, paths, size=pair.left.size if pair else None, then=then)

    def _take_rig(self, photos: list[Path], add: bool, rig: Rig) -> None:
        self._model.set_rig(rig)
        if photos:
            self._open_photos(photos, add, rig)
        else:
            self.offer_current_rig("The open pair keeps its own rig until you apply this one.")

    def offer_current_rig(self, text: str) -> None:
        if self._context.commands["apply rig"].isEnabled():
            offer = {"Apply the current rig": self.apply_current_rig}
            self._context.window.banner.show_message(text, "info", offer)

    def _open_photos(self, paths: list[Path], add: bool, given: Rig | None) -> None:
        read = partial(_read, paths, given, self._model.rig)
        self._context.jobs.start("open", read, partial(self._show, add=add), title="Opening")

    def _show(self, opened: list[_Opened], add: bool) -> None:
        """Only now is the open inspection given up, so a bad file costs nothing."""
        model = self._model
        if not add:
            if not self._context.may_leave():
                return
            shots = tuple(Shot(item.name, item.pair, item.rig) for item in opened if item.rig)
            model.load(Inspection(shots))
        for item in opened:
            if add or item.rig is None:
                model.add_pair(item.name, item.pair, item.rig, keep=True)
        self._show_inspect()
        if notes := " ".join(dict.fromkeys(note for item in opened for note in item.notes)):
            self._context.window.banner.show_message(notes)
            self.offer_current_rig(notes)

    def _show_inspect(self) -> None:
        self._context.window.banner.hide()
        self._context.show_workspace("Inspect")


def _read(
    paths: list[Path], given: Rig | None, current: Rig | None, progress: Progress
) -> list[_Opened]:
    found, notes = _pair_up(paths)
    if len(found) > MOST_PAIRS:
        raise Refusal(
            f"These are {len(found)} pairs; at most {MOST_PAIRS} can be opened at once.",
            "Choose fewer, or run a batch from the File menu.",
        )
    opened: list[_Opened] = []
    for files in found:
        progress(len(opened) / len(found), files.left.name)
        rig, said, beside = given or current, notes, files.left.parent / "rig.yaml"
        if given is None and beside.is_file():
            reading = understand_rig(beside)
            rig, said = reading.rig, (*notes, *reading.notes)
            if current and not same_rig(rig, current):
                said += ("The rig.yaml beside the photos was used, not the current rig.",)
        pair = read_pair(*files.paths, eye_size=rig.image_size if rig else None)
        opened.append(_Opened(pair_name(files.left), pair, rig, said))
    return opened


def _pair_up(paths: list[Path]) -> tuple[Sequence[PairFiles], tuple[str, ...]]:
    """Pair photos by their names; two whose names tell nothing are left and right as given."""
    if len(paths) == 1 and not paths[0].is_dir():
        return [PairFiles(paths[0])], ()
    if len(paths) == 2 and not any(path.is_dir() for path in paths):
        named = find_pairs(paths).pairs if all(map(is_photo, paths)) else ()
        return [next((files for files in named if files.right), PairFiles(*paths))], ()
    pairing = find_pairs(paths)
    alone = ", ".join(path.name for path in pairing.leftovers[:5])
    return pairing.pairs, (f"Left out, with no other eye: {alone}.",) * bool(alone)


def _patterns(suffixes: Sequence[str]) -> str:
    return " ".join(f"*{suffix}" for suffix in suffixes)
