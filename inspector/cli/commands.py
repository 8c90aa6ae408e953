"""One function for each command. Each returns whether all of its work was done."""

from argparse import Namespace
from collections.abc import Callable

from inspector.cli import inspecting, opening, records, studying, training, tuning, watching

BY_NAME: dict[str, Callable[[Namespace], bool]] = {
    command.__name__.rstrip("_"): command
    for command in (
        *(opening.window, opening.demo),
        *(training.train, training.batches, training.photos, training.versions, training.zones),
        *(tuning.holdout, tuning.threshold, tuning.recipes, tuning.experiment, tuning.report),
        *(inspecting.inspect, inspecting.review, inspecting.shift, watching.watch, watching.camera),
        *(records.history, records.trends, records.reinspect, records.keep),
        *(studying.models, studying.lengths, studying.codes),
        *(records.export, records.import_),
    )
}
