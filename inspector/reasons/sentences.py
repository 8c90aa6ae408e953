"""The one place where reasons become sentences."""

from collections.abc import Mapping, Sequence
from typing import Any

FORMATS = "PNG, JPEG, BMP, TIFF, WebP, PGM or PPM"
SIZES = (
    "The photo is {width} × {height} pixels and the training photos are {trained_width} × "
    "{trained_height}"
)
# By code, or by code and case.
TEMPLATES = {
    "local_defect": "The part differs from a good one at the {place} of the photo.",
    "local_defect.several": (
        "The part differs from a good one in {regions} places, most at the {place} of the photo."
    ),
    "widespread_defect": "Most of the part differs from a good one.",
    "discoloured": "The part is {change} than a good one, and the light does not explain it.",
    "other_shape": SIZES + ", so it does not show the same view.",
    "too_small": SIZES + ", so small defects would not show.",
    "white": "The photo is white all over; check for glare, and that a part is in view.",
    "black": "The photo is black; check the lamp and the lens, and that a part is in view.",
    "blank": "The photo is blank; check that a part is in view.",
    "no_part": "No part like the trained one is in view.",
    "overexposed": "The photo is overexposed: {share:.0%} of the part is plain white.",
    "too_dark": "The photo is {share:.0%} darker than in training; check the lamp.",
    "part_count": "Training showed {expected} separate parts, and this photo shows {found}.",
    "outside_frame": "About {share:.0%} of the part lies outside the frame.",
    "second_part": "A second part, or something like it, is in view and would not be inspected.",
    "blurred": "The photo is too blurred to judge; check the focus and that the part is at rest.",
    "no_light_reference": (
        "The part is {change} than in training, and no background shows whether the light or the "
        "part has changed."
    ),
    "frozen_camera": "The camera repeats one frame; check it and its cable.",
    "cannot_open": "The file cannot be opened: {details}.",
    "cannot_open.no_file": "It is not a file.",
    "empty_file": "The file is empty.",
    "not_a_photo": f"The file is not a {FORMATS} photo, or it is damaged.",
    "damaged_file": "The {format} file is cut off or damaged.",
    "damaged_file.header": (
        "The file is cut off, damaged or of a variant that cannot be read ({details})."
    ),
    "unsupported_format.several": (
        "The file holds several pictures; save each one as a file of its own."
    ),
    "unsupported_format.raw": (
        "The file is in a camera's raw format; save the photo as PNG, JPEG or TIFF."
    ),
    "unsupported_format.colours": "The TIFF file holds {colours} colours; save it as RGB or grey.",
    "unsupported_format.pixels": "The pixels are {type}; save the photo with 8 or 16 bits.",
    "too_large.pixels": (
        "The photo is larger than the limit of {megapixels} megapixels, or of {side:,} pixels "
        "along a side."
    ),
    "too_large.file": "The file is larger than the limit of {megabytes} MB.",
    "unfinished_file.zeros": (
        "The file ends in zeros where the picture should go on; it was not written to its end."
    ),
    "unfinished_file.changing": "The file was being written while it was read.",
    "unfinished_file.old_end": "It still ends with the photo that had this name before.",
    "file_gone": "The file was taken away before it was inspected.",
    "file_gone.changed": "The file has changed since it was inspected.",
    "file_gone.not_kept": "The photo was not kept.",
    "out_of_memory": "The PC has too little free memory for this photo; close other programs.",
    "no_frame": "The camera delivered no new frame.",
    "station_behind": "The station had fallen too far behind to keep this part's photo.",
    "other_product": "The photo belongs to the product that ran before. {details}",
    "unexpected": "{details}",
    "lighting_shift": "{change} than in training, on part and background alike",
    "lighting_shift.uneven": (
        "{change} than in training on the part, and {background_change} on the background"
    ),
    "lighting_shift.no_reference": "{change} than in training, from the light or the part itself",
    "background_shift": "background {change} than in training, while the part is not",
    "background_shift.debris": "debris or marks on the background",
    "position_shift": "{change}",
    "focus_shift": "{share:.0%} less sharp than in training",
}
OVERDUE = "The file never became a complete photo. "  # where a watched file's deadline has passed
# A change is a list of directions, each with its size.
DIRECTIONS = {
    "darker": "{:.0%} darker",
    "brighter": "{:.0%} brighter",
    "bluer": "{:.0%} bluer",
    "redder": "{:.0%} redder",
    "purpler": "{:.0%} more purple",
    "greener": "{:.0%} greener",
    "darker_right": "{:.0%} darker on the right",
    "darker_left": "{:.0%} darker on the left",
    "darker_bottom": "{:.0%} darker at the bottom",
    "darker_top": "{:.0%} darker at the top",
    "left": "moved left by {:.0%} of the frame",
    "right": "moved right by {:.0%} of the frame",
    "up": "moved up by {:.0%} of the frame",
    "down": "moved down by {:.0%} of the frame",
    "anticlockwise": "turned {:.0f}° anticlockwise",
    "clockwise": "turned {:.0f}° clockwise",
    "smaller": "{:.0%} smaller than in training",
    "larger": "{:.0%} larger than in training",
}


def sentence(code: str, values: Mapping[str, Any]) -> str:
    words = {name: _change(v) if name.endswith("change") else v for name, v in values.items()}
    if "x" in values:
        words["place"] = place_name(values["x"], values["y"])
    template = TEMPLATES[f"{code}.{values['case']}" if "case" in values else code]
    return OVERDUE * bool(values.get("overdue")) + template.format_map(words)


def place_name(x: float, y: float) -> str:
    """Name a place that is given in shares of the width and the height, such as "top left"."""
    row, column = ("top", "", "bottom")[int(3 * y)], ("left", "", "right")[int(3 * x)]
    return f"{row} {column}".strip() or "centre"


def _change(steps: Sequence[tuple[str, float]]) -> str:
    return " and ".join(DIRECTIONS[direction].format(size) for direction, size in steps)
