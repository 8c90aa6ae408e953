"""An example project: drawn photos, and a real training on them."""

import tempfile
from pathlib import Path

import numpy as np
import platformdirs

from inspector import photos
from inspector.demo.drawing import CONDITIONS, DEFECTS, draw
from inspector.photos import PathLike
from inspector.project import Project, create_or_roll_back
from inspector.settings import Settings
from inspector.support.errors import InspectorError
from inspector.support.progress import OnProgress, silent, with_progress

SAMPLES, HEATMAPS = "demo-photos", "demo-heatmaps"
SETTINGS = Settings(effort=0.45)
TRAINING_PHOTOS, HOLDOUT_GOOD, HOLDOUT_EACH_DEFECT = 30, 12, 2


def usual_folder() -> Path:
    return platformdirs.user_data_path("anomaly-inspector", appauthor=False) / "Demo"


def samples(project: Project) -> Path:
    """Return the folder of new photos that the demo inspects."""
    return project.folder / SAMPLES


def build(
    folder: Path, backbone: PathLike | None = None, on_progress: OnProgress = silent
) -> Project:
    """Make the demo in `folder`, or open the one that is there."""
    if Project.exists(folder):
        project = Project(folder)
        if samples(project).is_dir() and project.versions():
            return project
        if project.training_photos() or project.holdout_photos() or project.versions():
            raise InspectorError(f"{folder} holds another project; name a new folder for the demo.")
    with create_or_roll_back(folder) as project, tempfile.TemporaryDirectory() as temporary:
        drawn = draw_photos(Path(temporary), on_progress)
        project.train(
            drawn / "train",
            SETTINGS,
            batch="First photos",
            backbone=backbone,
            on_progress=on_progress,
        )
        samples(project).mkdir()
        for file in (drawn / "new").iterdir():
            (samples(project) / file.name).write_bytes(file.read_bytes())
        # The last step is short, and runs to its end so that no half-made demo stays behind.
        project.add_holdout(drawn / "holdout")
    return project


def draw_photos(folder: Path, on_progress: OnProgress = silent) -> Path:
    """Fill `folder`/train, `folder`/holdout/<label> and `folder`/new."""
    plan: list[tuple[str, str | None, str | None]] = []
    plan += [(f"train/part-{n + 1:02}", None, None) for n in range(TRAINING_PHOTOS)]
    plan += [(f"holdout/good/good-{n + 1:02}", None, None) for n in range(HOLDOUT_GOOD)]
    for defect in DEFECTS:
        plan += [
            (f"holdout/{defect}/{defect}-{n + 1}", defect, None) for n in range(HOLDOUT_EACH_DEFECT)
        ]
    new: list[tuple[str | None, str | None]] = [("scratch", "dim"), (None, None)]
    new += [(None, condition) for condition in CONDITIONS]
    new += [(defect, None) for defect in DEFECTS]
    new += [("stain", "moved"), ("chip", "dirty_belt")]
    for number, (kind, condition) in enumerate(new, 1):
        name = "-".join(filter(None, [f"{number:02}", kind or "good", condition]))
        plan.append((f"new/{name}", kind, condition))
    random = np.random.default_rng(0)
    for name, kind, condition in with_progress(on_progress, "Drawing example parts", plan):
        photos.write(folder / f"{name}.jpg", draw(random, kind, condition))
    return folder
