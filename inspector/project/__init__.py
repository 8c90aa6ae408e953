"""The one API that the window, the command line and scripts share. Each file adds one job."""

from inspector.project.arrivals import Arrivals
from inspector.project.exports import Exports
from inspector.project.inspection import Inspection
from inspector.project.training import Training
from inspector.project.zones import Zones

__all__ = ["Project", "Training"]


class Project(Arrivals, Exports, Inspection, Zones):
    """A folder with photos, trained versions and a history.

    Long calls block. Their `on_progress` receives reports and may raise `Cancelled`; a call that
    fails or is cancelled changes nothing.
    """
