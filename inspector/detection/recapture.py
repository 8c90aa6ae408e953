"""Recognises photos that cannot be judged. No threshold lets these pass."""

import numpy as np

from inspector.detection.framing import Framing, FramingLimits
from inspector.detection.preprocess import AlignedCrop, SceneSetup
from inspector.detection.shift import in_words
from inspector.photos import Size

SAME_SHAPE = 0.02  # the relative difference in aspect ratio that is still the same view
SMALLEST_SCALE = 0.45  # of the trained resolution, or of the resolution that is used if lower
FEATURELESS = 0.1  # of a low contrast in training
NEARLY_BLACK, NEARLY_WHITE = 12, 243  # grey levels
CLIPPED_WHITE = 251  # grey levels; white paper that is exposed well stays below
NOISE, ONE_COLOUR = 2, 0.01  # standard deviations of a small copy, in grey levels
DIMMEST = 0.3  # of the trained light; below it, noise and rounding hide defects
MOST_CLIPPED = 0.25  # of the part
NO_PART = 0.25  # of a small area in training
BARE = 1.5  # square roots of grey levels, from the background as it was trained
MOST_HIDDEN = 0.03  # of a part, beyond what training showed
MOST_HIDDEN_OF_FRAME = 0.15  # the same, where the part fills the frame
MOST_STRAY = 0.05  # of all that looks like the part, beyond what training showed
BADLY_BLURRED = 0.55  # log units of coarse sharpness


def size_reason(size: Size, trained: Size | None, used_share: float) -> str | None:
    """`used_share` is the share of the trained resolution that the networks look at."""
    if trained is None:
        return None
    sizes = "The photo is {} × {} pixels and the training photos are {} × {}".format(
        *size, *trained
    )
    if abs(np.log(size[0] * trained[1] / (size[1] * trained[0]))) > SAME_SHAPE:
        return f"{sizes}, so it does not show the same view."
    if size[0] / trained[0] < SMALLEST_SCALE * min(1, 2 * used_share):
        return f"{sizes}, so small defects would not show."
    return None


def is_blank(level: float, contrast: float) -> bool:
    """Whether a frame is black, white or of one colour, whatever training showed."""
    return contrast < (NOISE if level < NEARLY_BLACK or level > CLIPPED_WHITE else ONE_COLOUR)


def no_part_reason(framing: Framing, limits: FramingLimits) -> str | None:
    """Why the photo shows no part, if it shows none."""
    if framing.contrast < FEATURELESS * limits.low_contrast or is_blank(
        framing.level, framing.contrast
    ):
        if framing.level > NEARLY_WHITE:
            return "The photo is white all over; check for glare, and that a part is in view."
        if framing.level < NEARLY_BLACK:
            return "The photo is black; check the lamp and the lens, and that a part is in view."
        return "The photo is blank; check that a part is in view."
    if framing.area < NO_PART * limits.low_area:
        return "No part like the trained one is in view."
    return None


def is_empty_belt(framing: Framing, limits: FramingLimits, aligned: AlignedCrop) -> bool:
    """Whether there is nothing on the background, not even another product."""
    if not no_part_reason(framing, limits):
        return False
    scene = aligned.illumination.scene
    return float(np.quantile(np.abs(np.sqrt(scene.seen) - np.sqrt(scene.expected)), 0.99)) < BARE


def scene_reason(
    aligned: AlignedCrop, framing: Framing, limits: FramingLimits, setup: SceneSetup
) -> str | None:
    illumination = aligned.illumination
    if empty := no_part_reason(framing, limits):
        return empty
    if illumination.clipped > MOST_CLIPPED:
        return f"The photo is overexposed: {illumination.clipped:.0%} of the part is plain white."
    if illumination.gain.mean() < DIMMEST:
        return f"The photo is {1 - illumination.gain.mean():.0%} darker than in training; check the lamp."
    if aligned.parts != setup.parts:
        return (
            f"Training showed {setup.parts} separate parts, and this photo shows {aligned.parts}."
        )
    may_hide = MOST_HIDDEN if setup.has_background else MOST_HIDDEN_OF_FRAME
    if framing.hidden > limits.most_hidden + may_hide:
        return f"About {framing.hidden:.0%} of the part lies outside the frame."
    if framing.stray > limits.most_stray + MOST_STRAY:
        return "A second part, or something like it, is in view and would not be inspected."
    blur = (limits.sharpness.centre - framing.sharpness)[1]
    if blur > max(BADLY_BLURRED, limits.sharpness.limit[1]):
        return "The photo is too blurred to judge; check the focus and that the part is at rest."
    if not illumination.light.has_light_reference and illumination.light.part_excess > 1:
        return (
            f"The part is {in_words(illumination.light.part_change)} than in training, and no background "
            "shows whether the light or the part has changed."
        )
    return None
