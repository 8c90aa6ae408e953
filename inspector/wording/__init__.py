"""Sentences and tables that the window, the command line and the reports all use."""

from inspector.wording.holdout import *  # noqa: F403
from inspector.wording.line import *  # noqa: F403
from inspector.wording.models import *  # noqa: F403
from inspector.wording.numbers import *  # noqa: F403
from inspector.wording.versions import *  # noqa: F403
