"""Zones to ignore, corrections to the part's outline, and the smallest defect area."""

from collections.abc import Iterable, Sequence
from typing import get_args

import cv2
import numpy as np

from inspector.detection.detector import Detector, Finding
from inspector.detection.geometry import apply
from inspector.detection.zones import LARGEST_AREA, Kind, Zone
from inspector.photos import Array
from inspector.project.holdout import Holdouts, score
from inspector.storage import options, versions, zones
from inspector.storage.files import workspace
from inspector.support.errors import InspectorError
from inspector.support.progress import OnProgress, silent

LEAST_WATCHED = 0.1  # of the part, that zones must leave to be judged


class Zones(Holdouts):
    def add_zone(
        self,
        kind: Kind,
        photo_id: str,
        points: Iterable[Sequence[float]],
        on_progress: OnProgress = silent,
    ) -> None:
        """Add a polygon that was drawn on a training photo. It follows the part in any other.

        An `ignore` zone acts at once. `part` and `background` correct the next version's outline.
        """
        if kind not in get_args(Kind):
            raise InspectorError(f"A zone is one of {', '.join(get_args(Kind))}, not {kind}.")
        photo = self._photos().get(photo_id)
        if photo is None or photo.batch is None:
            raise InspectorError("Zones are drawn on training photos; choose one of those.")
        zone = Zone(kind, photo_id, tuple((float(x), float(y)) for x, y in points))
        corners = np.array(zone.points, np.float32).reshape(-1, 2)
        if not (np.abs(corners / photo.size - 0.5) <= 1).all():
            raise InspectorError(
                "The zone lies far outside the photo of {} × {}.".format(*photo.size)
            )
        if len(corners) < 3 or cv2.contourArea(cv2.convexHull(corners)) < 1:
            raise InspectorError("A zone needs three corners or more, which are not on one line.")
        self._change(on_progress, kind == "ignore", added=[zone])

    def remove_zone(self, number: int, on_progress: OnProgress = silent) -> None:
        if (zone := self.zones().get(number)) is None:
            raise InspectorError(f"There is no zone {number}.")
        self._change(on_progress, zone.kind == "ignore", removed=number)

    def set_smallest_area(self, pixels: int, on_progress: OnProgress = silent) -> None:
        """Let a part pass whose defect regions are all smaller than this. 0 lets none pass.

        The pixels are those of a training photo, whatever the size of the inspected one.
        """
        if not 0 <= pixels < 2**31:
            raise InspectorError(f"The smallest area is a number of pixels, not {pixels}.")
        self._change(on_progress, True, area=int(pixels))

    def zones_on(self, finding: Finding) -> dict[int, list[Array]]:
        """Where each zone lies in a photo that the active version examined, once for each part."""
        detector = self._strict_detector(self.version().number)
        return {
            key: [
                apply(matrix, self._on_part(detector, zone)) for matrix in finding.heatmap.to_photo
            ]
            for key, zone in self.zones().items()
        }

    def _change(
        self,
        on_progress: OnProgress,
        moves_scores: bool,
        added: Sequence[Zone] = (),
        removed: int | None = None,
        area: int | None = None,
    ) -> None:
        with workspace(self._database):
            number = self.version().number
            kept = {key: zone for key, zone in self.zones().items() if key != removed}
            area = self.options().smallest_area if area is None else area
            detector = self._with_ignore_rules(
                self._strict_detector(number), [*kept.values(), *added], area
            )
            if removed is None and moves_scores:
                self._require_watchful(detector, number)
            scores = score(detector, self.holdout_photos(), on_progress) if moves_scores else {}
            with self._database.writing() as sql:
                zones.replace_all(sql, kept, list(added))
                options.change(sql, smallest_area=area)
                if moves_scores:
                    versions.forget_scores(sql)
                    versions.record_scores(sql, number, scores)

    def _require_watchful(self, detector: Detector, number: int) -> None:
        whole, watched = detector.areas(self._usual_photo(number).read())
        if watched < LEAST_WATCHED * whole:
            raise InspectorError("Nearly all of the part would be ignored; draw a smaller zone.")
        if detector.ignore_rules.smallest_area > LARGEST_AREA * watched:
            raise InspectorError(
                f"Only about {watched:.0f} pixels are inspected, so the smallest area can be "
                f"{LARGEST_AREA * watched:.0f} at most."
            )
