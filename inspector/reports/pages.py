"""Self-contained HTML reports. They load nothing, run nothing, and keep users' text as text."""

import base64
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import jinja2

from inspector import photos, wording
from inspector.inspection.result import Result
from inspector.photos import Array, PathLike
from inspector.reports import overlay
from inspector.storage.database import now
from inspector.storage.outputs import writing
from inspector.support.errors import InspectorError
from inspector.support.progress import OnProgress, map_with_progress

MOST_PICTURES = 120  # in one gallery
PICTURE_SIDE = 420  # pixels


@dataclass(frozen=True)
class Card:
    """A heatmap with its caption. `read` gives the photo and its result, when they are wanted."""

    caption: str
    read: Callable[[], tuple[Array, Result]]


def gallery(title: str, cards: Sequence[Card], on_progress: OnProgress) -> dict[str, Any]:
    shown = list(map_with_progress(on_progress, "Drawing heatmaps", _drawn, cards[:MOST_PICTURES]))
    return {"title": title, "cards": shown, "left_out": len(cards) - len(shown)}


def _drawn(card: Card) -> tuple[str | None, str, str]:
    """Draw a card. Return its picture in base64, its caption and its reason."""
    try:
        photo, result = card.read()
    except InspectorError as error:
        return None, card.caption, str(error)
    picture = overlay.heatmap(photos.for_display(photo, PICTURE_SIDE), result)
    data = base64.b64encode(cv2.imencode(".jpg", picture)[1].data).decode()
    return data, card.caption, result.reason or ""


def write(template: str, file: PathLike, **values: Any) -> None:
    loader = jinja2.PackageLoader("inspector.reports", "templates")
    pages = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    text = pages.get_template(template).render(made=wording.moment(now()), **values)
    with writing(file, "report"):
        Path(file).write_text(text, encoding="utf-8", errors="backslashreplace")


def write_batch(
    file: PathLike, product: str, results: Sequence[Result], on_progress: OnProgress
) -> None:
    counts = Counter[str](result.verdict for result in results)
    rejected = sorted((r for r in results if r.verdict != "pass"), key=lambda r: -(r.score or 0))
    cards = [
        Card(f"{Path(r.path).name}: {r.verdict}", lambda r=r: (r.photo(), r))  # type: ignore[misc]
        for r in rejected
        if r.finding
    ]
    rows = [("Photo", "Verdict", "Score", "Threshold", "Version", "Reason and shift")] + [
        (
            result.path,
            result.verdict,
            "" if result.score is None else f"{result.score:.3f}",
            f"{result.threshold:.3f}",
            str(result.version),
            f"{result.reason or ''} {wording.about_shift(result)}",
        )
        for result in results
    ]
    totals = {"Photos": len(results), "Yield": wording.yield_of(counts)}
    totals |= {verdict.capitalize(): number for verdict, number in counts.most_common()}
    totals["With a shift"] = sum(bool(result.shift) for result in results)
    write(
        "batch.html",
        file,
        title=f"Inspection report: {product}",
        totals=totals,
        rejected=gallery("Photos that did not pass", cards, on_progress),
        rows=rows,
    )
