"""The commands that try other models, and look at what one has learned."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from PIL import Image
from PIL.PngImagePlugin import PngInfo

from inspector import photos, wording
from inspector.cli.console import print_json, print_table, progress_shown, say
from inspector.evaluation.codes import CodeBook, EncodedPhoto, contact_sheet
from inspector.project import Project
from inspector.project.models import LENGTHS
from inspector.settings.models import MODELS, OPTIONS
from inspector.storage import outputs
from inspector.support.errors import InspectorError

NEIGHBOURS = 8


def model_options(options: Namespace) -> dict[str, Any]:
    return {name: value for name in OPTIONS if (value := getattr(options, name)) is not None}


def models(options: Namespace) -> bool:
    project, given = Project(options.project), model_options(options)
    names = list(MODELS) if options.names in ([], ["all"]) else list(dict.fromkeys(options.names))
    choices = [project.settings().changed(name) for name in names]
    if unused := [name for name in given if not any(name in s.options for s in choices)]:
        raise InspectorError(f"None of these models has the option {unused[0].replace('_', ' ')}.")
    choices = [s.changed(**{k: v for k, v in given.items() if k in s.options}) for s in choices]
    with progress_shown() as show:
        ranked = project.compare_models(choices, options.backbone, show)
    print_json(*ranked) if options.json else print_table(wording.ranking(ranked))
    say(wording.RANKING)
    return True


def lengths(options: Namespace) -> bool:
    project = Project(options.project)
    settings = project.settings().changed(options.model, **model_options(options))
    file = options.examples and Path(options.examples).with_suffix(".png")
    if file:
        outputs.check(file, "sheet of examples")  # before the work starts
    with progress_shown() as show:
        examples, points = project.code_lengths(settings, options.lengths or LENGTHS, show)
    if options.json:
        print_json(*({k: v for k, v in vars(p).items() if k != "examples"} for p in points))
    else:
        print_table(wording.code_lengths(points))
    if file:
        (mark := PngInfo()).add_text("Title", outputs.SHEET_MARK)
        with outputs.writing(file, "sheet of examples"):
            file.parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(contact_sheet(examples, points)[..., ::-1]).save(file, pnginfo=mark)
    return True


def codes(options: Namespace) -> bool:
    project = Project(options.project)
    with progress_shown() as show:
        book = project.codes(options.version, show)
    if options.nearest:
        code = project.parts.models.code_of(photos.read(options.nearest), book.version)
        rows = list(map(_row, book.nearest(code, NEIGHBOURS)))
    elif options.groups is not None:
        say(wording.about_groups(groups := book.groups(options.groups or None)))
        rows = [_row(p, group=n) for n, members in enumerate(groups.members, 1) for p in members]
    elif options.kinds is not None:
        rows = _kinds(project, book, options.kinds)
    else:
        places = book.map.round(2).tolist()
        rows = [_row(p, x=x, y=y) for p, (x, y) in zip(book.photos, places, strict=True)]
    if options.json:
        print_json(*rows)
    elif rows:
        print_table(
            [list(rows[0]), *(["" if v is None else str(v) for v in r.values()] for r in rows)]
        )
    return True


def _row(photo: EncodedPhoto, **more: Any) -> dict[str, Any]:
    return more | {key: getattr(photo, key) for key in ("name", "batch", "label", "verdict")}


def _kinds(project: Project, book: CodeBook, files: list[str]) -> list[dict[str, Any]]:
    say(wording.about_head(head := book.head()))
    asked = [
        (path, project.parts.models.code_of(photos.read(path), book.version))
        for path in photos.find(files)
    ]
    asked = asked or [(photo.name, photo.code) for photo in book.photos if photo.label is None]
    return [
        {"name": name, "kind": guess[0], "probability": round(guess[1], 2)}
        for name, code in asked
        if (guess := head.suggest(code))
    ]
