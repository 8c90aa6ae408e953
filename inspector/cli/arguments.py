"""The forms that the command line accepts."""

import argparse
import math
from collections.abc import Sequence

from inspector.settings import DETAILS, MODELS


def parse(words: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="inspector",
        description="Visual inspection that tells a defect from a change of conditions.",
        epilog="`inspector` or `inspector PROJECT` opens the window. PROJECT is a folder. "
        "PHOTOS is any number of files or folders.",
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, text: str, optional: bool = False) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=text, description=f"{text.capitalize()}.")
        added.add_argument("project", metavar="PROJECT", nargs="?" if optional else None)
        if name in ("threshold", "inspect", "history"):
            added.add_argument("--json", action="store_true", help="print one JSON object a line")
        if name in ("inspect", "history"):
            added.add_argument("--csv", metavar="FILE", help="also write the rows as a table")
        if name in ("demo", "train"):
            text = "a folder with the pretrained model.safetensors, in place of the download"
            added.add_argument("--backbone", metavar="DIR", help=text)
        return added

    command("window", "open the window", optional=True)
    command("demo", "make an example project and open it", optional=True)

    add = command("train", "add photos of good parts and make a new version").add_argument
    add("photos", metavar="PHOTOS", nargs="*")
    add("--model", choices=MODELS, default=MODELS[0])
    add("--activate", action="store_true", help="use the new version at once")
    add("--detail", type=int, choices=DETAILS, default=1, help="look this many times finer")
    add("--whole-frame", action="store_true", help="treat everything in view as the part")
    add("--seed", type=int, default=0, metavar="N")

    add = command("holdout", "add labelled photos").add_argument
    add("folder", metavar="FOLDER", help="holds a folder named good, and one per kind of defect")

    threshold = command("threshold", "show or change the threshold")
    add = threshold.add_mutually_exclusive_group().add_argument
    add("--set", type=score, metavar="X")
    add("--max-false-rejects", type=fraction, metavar="F", help="a fraction, such as 0.02")
    add("--max-escapes", type=fraction, metavar="F", help="a fraction, such as 0.02")

    add = command("inspect", "judge photos").add_argument
    add("photos", metavar="PHOTOS", nargs="+")
    add("--maps", metavar="DIR", help="save each residual map there, as .npy")

    command("history", "list every inspection")

    add = command("versions", "list the trained versions").add_argument
    add("--activate", type=int, metavar="N", help="make version N the one that judges")

    if not words or (len(words) == 1 and words[0] not in commands.choices and words[0][:1] != "-"):
        words = ["window", *words]
    if words[0] not in commands.choices:
        return parser.parse_args(words)  # prints the help, or what is wrong
    options = argparse.Namespace(command=words[0])
    return commands.choices[words[0]].parse_intermixed_args(words[1:], options)


def score(text: str) -> float:
    if not 0 <= float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a number of 0 or more")
    return float(text)


def fraction(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError(f"{text} is not a fraction from 0 to 1, such as 0.02")
    return float(text)
