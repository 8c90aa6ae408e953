"""The one API that the window, the command line and scripts share."""

from inspector.project.project import Project, create_or_roll_back
from inspector.project.training import Training

__all__ = ["Project", "Training", "create_or_roll_back"]
