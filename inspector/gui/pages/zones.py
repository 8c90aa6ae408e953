"""Draw zones to ignore, correct the part's outline, and set the smallest defect area."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QListWidget, QSpinBox

from inspector import wording
from inspector.detection.zones import Kind
from inspector.evaluation.holdout import Report
from inspector.gui import theme
from inspector.gui.jobs import Latest
from inspector.gui.state import ProjectState
from inspector.gui.widgets.basics import boxed, button, column, label, row, side_by_side
from inspector.gui.widgets.drawing import Pencil
from inspector.gui.widgets.page import Page
from inspector.gui.widgets.photo_view import PhotoView, Picture, Polygons
from inspector.gui.widgets.thumbnails import Thumbnails, Tile
from inspector.photos import Array
from inspector.storage.dataset import Photo
from inspector.support.progress import OnProgress

KINDS: dict[Kind, tuple[str, str]] = {
    "ignore": ("&Ignore a zone", theme.VIOLET),
    "part": ("&Add to the part", theme.GOOD),
    "background": ("&Take from the part", theme.WARNING),
}
IDLE = (
    "Only what is inside the blue outline is judged. Draw on one photo; the zone follows the part "
    "in all others."
)
DRAWING = (
    "Drag to draw a box on the photo. Then drag its corners, or click an edge to add a corner."
)
NO_PHOTOS = "Zones are drawn on training photos. Add or include some on the Train page."
MOST_OFFERED = 200  # photos


class ZonesPage(Page):
    def __init__(self, state: ProjectState) -> None:
        super().__init__(state)
        self._kind: Kind | None = None  # while drawing
        self._numbers: list[int] = []
        self._placed: dict[int, list[Array]] = {}
        self._photo: Photo | None = None  # in view
        self.photos, self.view = Thumbnails(72), PhotoView("", "outline")
        self.photos.setFixedHeight(112)
        self.photos.chosen.connect(self._load)
        self.view.take_keys()
        self.pencil = Pencil(self.view)
        self.pencil.changed.connect(self._enable)
        self.drawn = {kind: Polygons(colour, 2, dashed=True) for kind, (_, colour) in KINDS.items()}
        self._chosen = Polygons("white", 3)
        for item in (self._chosen, *self.drawn.values()):
            self.view.box.addItem(item)
        self._loader = Latest(self)
        self._loader.failed.connect(self.view.show_hint)

        self.draw = {k: button(text, partial(self._begin, k)) for k, (text, _) in KINDS.items()}
        self.save = button("Save zone", self._save, main=True, keys="Ctrl+Return")
        self.cancel = button("Cancel", partial(self._begin, None), keys="Esc")
        self.guide, self.pending = label(role="quiet", wrap=True), label(wrap=True)
        self.list = QListWidget()
        self.list.currentRowChanged.connect(self._mark)
        self.remove = button("Remove zone", self._remove, keys="Del")
        self.area = QSpinBox(suffix=" pixels", maximum=10**8, singleStep=100)
        self.set_area = button(
            "&Set", lambda: self._apply(partial(self.project.set_smallest_area, self.area.value()))
        )
        about = "A part passes if every outlined region is smaller. At 0, every region counts."
        small = column(
            label("Smallest defect area", "heading"),
            label(about, "quiet", wrap=True),
            row(self.area, self.set_area, grow=self.area),
        )

        tools = row(*self.draw.values(), None, self.save, self.cancel)
        left = column(tools, self.guide, self.view, self.photos, grow=self.view)
        heading = row(label("Zones", "heading"), None, self.remove)
        right = column(heading, self.list, self.pending, boxed(small, panel=True), grow=self.list)
        self.lay_out(side_by_side("zones", left, right, 0.72))
        self.job.running_changed.connect(self._enable)

    def refresh(self) -> None:
        assert self.active and self.state.now.recipe
        zones, good = self.state.now.zones, self.state.now.training_photos[:MOST_OFFERED]
        self._numbers = list(zones)
        self.list.clear()
        self.list.addItems([f"{n}   {wording.ZONE_NAMES[zone.kind]}" for n, zone in zones.items()])
        waiting = any(z.kind != "ignore" for z in set(zones.values()) ^ set(self.active.zones))
        self.pending.setText("Train again to use the corrected outline.")
        self.pending.setVisible(waiting)
        self.area.setValue(self.state.now.recipe.smallest_area)
        self.photos.show_tiles([Tile(p.id, p.name, p.read, subject=p) for p in good])
        if not good:
            self.view.show_hint(NO_PHOTOS)
        elif self.photos.current is None:
            self.photos.choose(0)
        else:
            self._load(self.photos.current)
        self._enable()

    def _enable(self) -> None:
        idle, drawing = not self.job.running, self._kind is not None
        for control in self.draw.values():
            control.setEnabled(idle and not drawing and self.view.picture is not None)
        for part in (self.photos, self.set_area):
            part.setEnabled(idle and not drawing)
        self.remove.setEnabled(idle and not drawing and self.list.currentRow() >= 0)
        self.save.setVisible(drawing)
        self.cancel.setVisible(drawing)
        self.save.setEnabled(idle and bool(self.pencil.points))
        self.guide.setText(DRAWING if drawing else IDLE)

    def _load(self, photo: Photo) -> None:
        def make() -> tuple[Photo, Picture, dict[int, list[Array]]]:
            inspector, pixels = self.project.parts.versions.inspector(), photo.read()
            finding = inspector.examine(pixels)
            return photo, Picture.of(pixels, finding), inspector.zones_in(finding)

        self._loader.ask(make, self._show)

    def _show(self, answer: tuple[Photo, Picture, dict[int, list[Array]]]) -> None:
        self._photo, picture, self._placed = answer
        self.view.show_picture(picture)
        zones = self.state.now.zones
        for kind, item in self.drawn.items():
            numbers = [number for number, zone in zones.items() if zone.kind == kind]
            item.show_polygons([p for number in numbers for p in self._placed.get(number, ())])
        self._mark()

    def _mark(self) -> None:
        place = self.list.currentRow()
        self._chosen.show_polygons(self._placed.get(self._numbers[place], ()) if place >= 0 else ())
        self._enable()

    def _begin(self, kind: Kind | None) -> None:
        self._kind = kind
        self.pencil.begin(KINDS[kind][1]) if kind else self.pencil.end()
        self._enable()

    def _save(self) -> None:
        assert self._kind and self._photo
        self._apply(partial(self.project.add_zone, self._kind, self._photo.id, self.pencil.points))

    def _remove(self) -> None:
        self._apply(partial(self.project.remove_zone, self._numbers[self.list.currentRow()]))

    def _apply(self, change: Callable[[OnProgress], None]) -> None:
        def work(report: OnProgress) -> Report:
            change(report)
            return self.project.report()

        self.job.run(work, self._applied)

    def _applied(self, report: Report) -> None:
        self._begin(None)
        self.bar.say(f"Saved. {wording.about_errors(report)}")
        self.reload()
