"""The commands and options that the command line accepts."""

import argparse
import math
from collections.abc import Callable, Sequence
from typing import Any

from inspector.settings import DETAILS
from inspector.settings.models import MODELS, OPTIONS

Add = Callable[..., Any]


def parse(words: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="inspector",
        description="Visual inspection that separates defects from changes of conditions.",
        epilog="`inspector` or `inspector PROJECT` opens the window. PROJECT is a folder. "
        "PHOTOS is any number of files or folders.",
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, (text, add_options) in COMMANDS.items():
        added = commands.add_parser(name, help=text, description=f"{text[0].upper()}{text[1:]}.")
        optional = name in ("window", "demo")
        added.add_argument("project", metavar="PROJECT", nargs="?" if optional else None)
        for add in add_options:
            add(added)

    if not words or (len(words) == 1 and words[0] not in COMMANDS and words[0][:1] != "-"):
        words = ["window", *words]
    if words[0] not in COMMANDS:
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


def point(text: str) -> tuple[float, float]:
    x, y = map(float, text.split(","))
    return x, y


def _flag(add: Add, name: str, text: str) -> None:
    add(name, action="store_true", help=text)


def _json(parser: argparse.ArgumentParser) -> None:
    _flag(parser.add_argument, "--json", "print one JSON object per line")


def _csv(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--csv", metavar="FILE", help="also write the rows as a table")


def _name(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--name", help="your name, for the log (default: the login name)")


def _pin(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--pin", help="needed to change the recipe while it is locked")


def _good(parser: argparse.ArgumentParser) -> None:
    text = "the labels that mean a good part, if that is unclear; the list may be empty"
    parser.add_argument("--good", nargs="*", metavar="LABEL", help=text)
    text = "the column (heading or number) or folder level with the labels, if that is unclear"
    parser.add_argument("--labels-in", metavar="COLUMN", help=text)


def _good_folders(parser: argparse.ArgumentParser) -> None:
    text = "the folders of good parts, if other folder names suggest defective parts"
    parser.add_argument("--good", nargs="*", metavar="FOLDER", help=text)


def _backbone(parser: argparse.ArgumentParser) -> None:
    text = "a folder with the pretrained model.safetensors, in place of the download"
    parser.add_argument("--backbone", metavar="DIR", help=text)


def _train(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    parser.epilog = "A setting that is not given stays as in the active version."
    add("photos", metavar="PHOTOS", nargs="*")
    add("--batch", metavar="NAME", help="the batch that PHOTOS go into")
    _flag(add, "--activate", "use the new version at once")
    _flag(add, "--afresh", "train from scratch; do not start from an earlier version")
    add("--model", choices=MODELS)
    add("--detail", type=int, choices=DETAILS, help="inspect at this many times the usual detail")
    text = "treat everything in view as the part"
    add("--whole-frame", action=argparse.BooleanOptionalAction, help=text)
    add("--seed", type=int, metavar="N")


def _options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("options of the models that have them").add_argument
    for name, option in OPTIONS.items():
        flag = f"--{name.replace('_', '-')}"
        if option.kind is bool:
            add(flag, action=argparse.BooleanOptionalAction, help=option.about)
        elif option.choices:
            add(flag, choices=option.choices, help=option.about)
        else:
            add(flag, type=option.kind, metavar="N", help=option.about)


def _models(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="MODEL", help=f"{', '.join(MODELS)} or all")


def _lengths(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lengths", nargs="*", type=int, metavar="LENGTH")
    parser.add_argument("--model", choices=list(MODELS)[1:], default="pca")
    parser.add_argument("--examples", metavar="FILE", help="save reconstructions as one PNG")


def _codes(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "With no option, it lists each photo's place on the map."
    parser.add_argument("--version", type=int, metavar="N", help="default: the active version")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--nearest", metavar="FILE", help="list the photos whose codes are nearest to this one's")
    add("--groups", type=int, nargs="?", const=0, metavar="K", help="group the rejected photos")
    add("--kinds", nargs="*", metavar="FILE", help="suggest kinds for these, or unlabelled rejects")


def _batches(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add("--add", nargs="+", metavar="PHOTOS", help="add good photos without training")
    add("--include", metavar="NAME")
    add("--leave-out", metavar="NAME")
    add("--rename", nargs=2, metavar=("OLD", "NEW"))
    parser.add_argument("--batch", metavar="NAME", help="the batch that --add fills")


def _photos(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    parser.epilog = "A PHOTO is a file name or an id from the list."
    add("--remove", nargs="+", metavar="PHOTO", help="take out of training or the holdout")
    add("--relabel", nargs=2, metavar=("PHOTO", "LABEL"), help="correct a holdout label")
    add("--version", type=int, metavar="N", help="list the photos that version N was trained on")
    add("--nearest", metavar="FILE", help="list the training photo that looks most like FILE")


def _versions(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add("--activate", type=int, metavar="N", help="use version N to judge photos")
    _flag(add, "--roll-back", "go back to the version that was active before")
    add("--compare", type=int, metavar="N", help="compare version N with the active one")


def _holdout(parser: argparse.ArgumentParser) -> None:
    text = "a folder with subfolders for good and each kind of defect, an MVTec set, or a table"
    parser.add_argument("source", metavar="FOLDER", help=text)
    parser.add_argument("--label", help="give every photo in FOLDER this one label")


def _threshold(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add("--set", type=score, metavar="X")
    add("--max-false-rejects", type=fraction, metavar="F", help="a fraction, such as 0.02")
    add("--max-escapes", type=fraction, metavar="F", help="a fraction, such as 0.02")
    _flag(add, "--best-f1", "the best F1 score")
    add("--least-cost", type=score, metavar="C", help="an escape costs as much as C false rejects")
    _flag(add, "--balanced", "give both error rates the same weight")
    _flag(add, "--undo", "undo the last change")
    _flag(add, "--photos", "list each holdout photo with its score and verdict")
    _flag(add, "--log", "list every change")
    add("--lock", metavar="PIN", help="from now on, a change needs this PIN")
    _flag(add, "--unlock", "remove the PIN")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--review", type=score, metavar="X", help="scores from the threshold up to X go to review")
    _flag(add, "--no-review", "remove the review threshold")
    add = parser.add_argument
    add("--defect-rate", type=fraction, metavar="F", help="the line's share of defective parts")
    _flag(add, "--dry-run", "show what the change would do, and do not apply it")
    add("--note", default="", help="the reason for the change, for the log")


def _experiment(parser: argparse.ArgumentParser) -> None:
    text = "labelled photos under the new conditions; by default, the conditions are simulated"
    parser.add_argument("--new", metavar="FOLDER", help=text)


def _zones(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    for kind, text in (
        ("ignore", "never judge this polygon"),
        ("part", "add this polygon to the part, from the next training"),
        ("background", "take this polygon from the part, from the next training"),
    ):
        add(f"--{kind}", nargs="+", type=point, metavar="X,Y", help=text)
    add("--remove", type=int, metavar="N", help="remove zone N")
    add("--smallest-area", type=int, metavar="PIXELS", help="pass defects that are smaller")
    parser.add_argument("--on", metavar="PHOTO", help="the training photo that X,Y refer to")


def _inspect(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("photos", metavar="PHOTOS", nargs="+")
    add("--maps", metavar="DIR", help="save each residual map there, as .npy")
    add("--heatmaps", metavar="DIR", help="save each photo with its heatmap there, as PNG")
    add("--reconstructions", metavar="DIR", help="save each photo as a pixel model rebuilds it")
    add("--report", metavar="FILE", help="write an HTML report on these photos")


def _review(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("label", metavar="LABEL", help="good, defective, or a kind of defect")
    add("ids", metavar="ID", type=int, nargs="+", help="from `history` or `inspect --json`")
    add("--queue", choices=("training", "holdout"), help="also add the photos there")
    add("--batch", metavar="NAME", help="the batch that training photos go into")


def _report(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--version", type=int, metavar="N", help="default: the active version")


def _lot(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--lot", default="", help="the lot or serial number, for the history")
    parser.add_argument("--station", metavar="NAME", help="default: the PC's name")


def _station(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    _flag(add, "--keys", "read lot numbers from the keyboard or a scanner; Enter alone captures")
    add("--mqtt", metavar="URL", help="send results to mqtt[s]://[USER@]HOST[:PORT][/TOPIC]")
    add("--mqtt-ca", metavar="FILE", help="the certificate to trust, in place of the system's")
    add("--modbus", metavar="[HOST:]PORT", help="serve registers; without HOST, to this PC only")
    add("--hold", type=score, metavar="S", help="seconds that a verdict stays in its register")


def _watch(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", metavar="FOLDER")
    add("--lot-pattern", metavar="REGEX", help="take the lot from each file's name")
    add("--deadline", type=score, metavar="S", help="seconds until an incomplete file is an error")
    add = parser.add_mutually_exclusive_group().add_argument
    _flag(add, "--skip-existing", "skip the photos that are there now")
    add("--after", metavar="PROJECT", help="skip the photos that this other project has judged")


def _camera(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("camera", metavar="CAMERA", help="a number from 0, a stream's address, or a video file")
    text = "capture only on Enter or a Modbus trigger, and not when a part stops moving"
    add("--on-demand", dest="at_rest", action="store_false", help=text)
    text = "seconds from the exposure until the frame arrives; 0.5 for a stream, 0.2 for USB"
    add("--camera-delay", type=score, metavar="S", help=text)
    add("--collect", metavar="BATCH", help="keep captures as good training photos")


def _search(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("search").add_argument
    for name in ("since", "until"):
        add(f"--{name}", metavar="TIME", help="such as 2027-01-31 or 2027-01-31T14:30")
    add("--station", metavar="NAME")
    add("--lot", help="* stands for any text")
    add("--version", type=int, metavar="N")
    add("--threshold", type=score, metavar="X")
    add("--verdict", choices=("pass", "rejected", "review", "defect", "recapture", "error"))
    add("--overruled", action=argparse.BooleanOptionalAction)


def _history(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--last", type=int, metavar="N", help="print only the latest N")
    parser.add_argument("--heatmaps", metavar="DIR", help="save their photos with heatmaps there")


def _reinspect(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("number", metavar="VERSION", type=int, help="the version to judge with")


def _keep(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("which", nargs="?", choices=("rejects", "all", "none"))
    parser.add_argument(
        "--megabytes", type=int, metavar="MB", help="the disk space for kept photos"
    )


def _file(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")


COMMANDS: dict[str, tuple[str, list[Callable[[argparse.ArgumentParser], None]]]] = {
    "window": ("open the window", []),
    "demo": ("make an example project and open it", [_backbone]),
    "train": (
        "add photos of good parts and make a new version",
        [_train, _good_folders, _options, _backbone, _name, _pin],
    ),
    "batches": (
        "list, add, include or leave out batches of good photos",
        [_batches, _good_folders, _json],
    ),
    "photos": ("list, remove or relabel the project's photos", [_photos, _json]),
    "versions": ("list, compare or activate versions", [_versions, _name, _pin, _json]),
    "zones": (
        "ignore zones and small defects, or correct the outline",
        [_zones, _name, _pin, _json],
    ),
    "holdout": ("add labelled photos", [_holdout, _good]),
    "threshold": ("show, change or lock the threshold", [_threshold, _name, _pin, _json]),
    "recipes": ("list every change to what decides a verdict", [_json]),
    "experiment": ("judge parts under old and new conditions", [_experiment, _good, _json]),
    "models": (
        "train several models, and rank them on the holdout",
        [_models, _options, _backbone, _json],
    ),
    "lengths": ("try a pixel model with codes of several lengths", [_lengths, _options, _json]),
    "codes": ("map, group and classify photos by their codes", [_codes, _json]),
    "report": ("write a version's validation report as HTML", [_file, _report]),
    "inspect": ("judge photos", [_inspect, _lot, _json, _csv]),
    "watch": ("judge each photo that arrives in a folder", [_watch, _lot, _station, _json]),
    "camera": ("judge or collect the parts that a camera sees", [_camera, _lot, _station, _json]),
    "review": ("confirm or overrule verdicts", [_review, _name]),
    "shift": ("list the recent photos that show a persistent shift", [_json]),
    "history": ("search past inspections", [_history, _search, _json, _csv]),
    "trends": ("show control charts and alarms", [_search, _json]),
    "reinspect": ("judge stored photos with another version", [_reinspect, _search, _json]),
    "keep": ("choose which inspected photos are kept", [_keep]),
    "export": ("pack the project into one file", [_file]),
    "import": ("unpack an exported file into a new project", [_file]),
}
