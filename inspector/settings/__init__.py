"""The choices that a person can make about a training and its threshold."""

from inspector.settings.goal import USUAL_DEFECT_RATE, Goal, GoalKind, check_defect_rate
from inspector.settings.training import CELLS, DETAILS, FEWEST_PHOTOS, PIXELS_PER_CELL, Settings

__all__ = [
    "CELLS",
    "DETAILS",
    "FEWEST_PHOTOS",
    "PIXELS_PER_CELL",
    "USUAL_DEFECT_RATE",
    "Goal",
    "GoalKind",
    "Settings",
    "check_defect_rate",
]
