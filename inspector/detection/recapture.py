"""Recognises photos that cannot be judged. No threshold lets these pass."""

import numpy as np

from inspector.detection.framing import Framing, FramingLimits
from inspector.detection.parameters import RecaptureParameters
from inspector.detection.preprocess import AlignedCrop, SceneSetup
from inspector.detection.shift import colour_change
from inspector.photos import Size
from inspector.reasons import Reason


def size_reason(
    size: Size, trained: Size | None, used_share: float, tuned: RecaptureParameters
) -> Reason | None:
    """Check the photo's size. The networks use `used_share` of the trained resolution."""
    if trained is None:
        return None
    names = "width", "height", "trained_width", "trained_height"
    sizes = dict(zip(names, (*size, *trained), strict=True))
    if abs(np.log(size[0] * trained[1] / (size[1] * trained[0]))) > tuned.same_shape:
        return Reason("other_shape", sizes)
    if size[0] / trained[0] < tuned.smallest_scale * min(1, 2 * used_share):
        return Reason("too_small", sizes)
    return None


def is_blank(level: float, contrast: float, tuned: RecaptureParameters) -> bool:
    """Whether a frame is black, white or of one colour, whatever training showed."""
    extreme = level < tuned.nearly_black or level > tuned.clipped_white
    return contrast < (tuned.noise if extreme else tuned.one_colour)


def no_part_reason(
    framing: Framing, limits: FramingLimits, tuned: RecaptureParameters
) -> Reason | None:
    """Return the reason if the photo shows no part, or else None."""
    level, contrast = framing.level, framing.contrast
    if contrast < tuned.featureless * limits.low_contrast or is_blank(level, contrast, tuned):
        if level > tuned.nearly_white:
            return Reason("white")
        return Reason("black" if level < tuned.nearly_black else "blank")
    return Reason("no_part") if framing.area < tuned.no_part * limits.low_area else None


def is_empty_belt(
    framing: Framing, limits: FramingLimits, aligned: AlignedCrop, tuned: RecaptureParameters
) -> bool:
    """Whether there is nothing on the background, not even another product."""
    if not no_part_reason(framing, limits, tuned):
        return False
    scene = aligned.illumination.scene
    difference = np.abs(np.sqrt(scene.seen) - np.sqrt(scene.expected))
    return float(np.quantile(difference, 0.99)) < tuned.bare


def scene_reason(
    aligned: AlignedCrop, framing: Framing, limits: FramingLimits, setup: SceneSetup
) -> Reason | None:
    """Check the light, the number of parts, their place and the focus."""
    illumination, tuned = aligned.illumination, setup.parameters.recapture
    if no_part := no_part_reason(framing, limits, tuned):
        return no_part
    if illumination.clipped > tuned.most_clipped:
        return Reason.of("overexposed", share=float(illumination.clipped))
    if (gain := float(illumination.gain.mean())) < tuned.dimmest:
        return Reason.of("too_dark", share=1 - gain)
    if aligned.parts != setup.parts:
        return Reason.of("part_count", expected=setup.parts, found=aligned.parts)
    may_hide = tuned.most_hidden if setup.has_background else tuned.most_hidden_of_frame
    if framing.hidden > limits.most_hidden + may_hide:
        return Reason.of("outside_frame", share=framing.hidden)
    if framing.stray > limits.most_stray + tuned.most_stray:
        return Reason("second_part")
    blur = (limits.sharpness.centre - framing.sharpness)[1]
    if blur > max(tuned.badly_blurred, limits.sharpness.limit[1]):
        return Reason("blurred")
    light = illumination.light
    if not light.has_light_reference and light.part_excess > 1:
        return Reason.of("no_light_reference", change=colour_change(light.part_change))
    return None
