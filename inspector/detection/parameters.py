"""Every tuned number that inspection uses.

The defaults are for new trainings. A version stores all of them in its manifest and is always run
with its own, so changing a default never moves the scores of a version that exists.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class MaskParameters:
    piece: float = 0.25  # of the largest piece: anything smaller belongs to its neighbour
    speck: float = 0.08  # of the largest piece: anything smaller is debris, not a part
    rim: int = 2  # thumbnail pixels around the part that are inspected too, for chips and burrs
    always: float = 0.9  # the share of good parts that have material where a part always does
    sometimes: float = 0.1  # and where a part sometimes does


@dataclass(frozen=True)
class ResidualParameters:
    """Parameters for measuring the scene autoencoder's residual."""

    blur: float = 1.0  # thumbnail pixels; the reconstruction has no fine detail to compare
    shadow: int = 3  # thumbnail pixels around the part that belong to neither side
    black: float = 2.5  # grey levels below which a pixel does not follow the light
    clipped: float = 250.0  # and above which it does not
    fewest_pixels: int = 24  # on each side
    most_pixels: int = 1200  # fitted on each side; more only costs time
    # Ridge penalties on the six terms of a surface. They hold at 0 what the pixels cannot
    # determine.
    ridge: tuple[float, ...] = (0, 1e-4, 1e-4, 2e-3, 2e-3, 2e-3)


@dataclass(frozen=True)
class LightParameters:
    # The least and the most of the background's change that the part shows when the light changes.
    share_shown: tuple[float, float] = (0.75, 1.3)
    light_error: float = 0.2  # of a change of light: how far the background may misstate it
    belt_glow: float = 0.06  # of a change of background: how much of it the part may reflect
    light_preference: float = 0.15  # of the part's limits: how much worse a change of light may fit
    second_pass: float = 0.06  # log units of change, past which the scene is read again without it
    unexplained: float = 0.3  # of the part's limit: what a gain may leave before curves are tried
    # Of what the gain left: the most that a curve may leave in its first pass, and in its second.
    promising: float = 0.8
    clearly_better: float = 0.6
    largest_offset: float = 30  # grey levels of stray light
    largest_power: float = 1.5  # of an exposure curve


@dataclass(frozen=True)
class PoseParameters:
    angles: int = 180  # samples of the search for the angle
    radii: int = 20
    clearly_better: float = 0.5  # of the upright mismatch, before an upright part counts as turned
    iterations: int = 12  # of the ECC refinement
    tolerance: float = 2e-4  # likewise
    silhouette: float = 0.3  # the weight of the bare outline, relative to a mean contrast of 1
    largest_zoom: float = 1.07  # more is not a moved camera but a part of the wrong size
    largest_refinement: float = 0.3  # radians, and shares of the template's radius


@dataclass(frozen=True)
class CropParameters:
    oversampling: int = 2  # sampling finer, then averaging, keeps sharpness the same at every pose
    belt_share: float = 0.92  # of the belt in a crop, whose marks count as its pattern
    pattern_room: float = 1.5  # of the pattern's depth; a deeper mark on the rim stays whole
    faintest_pattern: int = 4  # grey levels
    deepest_pattern: int = 60
    fewest_on_belt: int = 450  # pixels of a crop
    edge_cells: float = 0.2  # the share of cells, those with most contrast, that show the focus


@dataclass(frozen=True)
class ScoreParameters:
    blur: float = 0.5  # cells
    median_discount: float = 0.6  # of the part's median residual, which is subtracted
    worst_cells: int = 3  # whose mean is the score
    local_cause: float = 0.5  # of the colour's score; a local defect this high is the cause
    wrong_count: float = 1.6  # of the first threshold: the score for too few or too many parts


@dataclass(frozen=True)
class IgnoreParameters:
    samples: int = 8  # along a cell's side, at which a zone is drawn
    spill: int = 4  # of those: how far a feature sees beyond its own cell
    levels_beyond: int = 32  # cells below a defect's own, at whose residuals its area is checked
    largest_area: float = 0.25  # of the part: the most that the smallest defect area may be


@dataclass(frozen=True)
class RecaptureParameters:
    same_shape: float = 0.02  # the relative difference in aspect ratio that is still the same shape
    smallest_scale: float = 0.45  # of the trained resolution, or of the one that is used if lower
    featureless: float = 0.1  # of a low contrast in training
    nearly_black: float = 12  # grey levels
    nearly_white: float = 243
    clipped_white: float = 251  # white paper that is exposed well stays below
    noise: float = 2  # the standard deviation of a black or white thumbnail, in grey levels
    one_colour: float = 0.01  # and of any other blank one
    dimmest: float = 0.3  # of the trained light; below it, noise and rounding hide defects
    most_clipped: float = 0.25  # of the part
    no_part: float = 0.25  # of a small area in training
    bare: float = 1.5  # square roots of grey levels, from the background as it was trained
    most_hidden: float = 0.03  # of a part, beyond what training showed
    most_hidden_of_frame: float = 0.15  # the same, where the part fills the frame
    most_stray: float = 0.05  # of all that looks like the part, beyond what training showed
    badly_blurred: float = 0.55  # log units of coarse sharpness


@dataclass(frozen=True)
class Parameters:
    mask: MaskParameters = MaskParameters()
    residual: ResidualParameters = ResidualParameters()
    light: LightParameters = LightParameters()
    pose: PoseParameters = PoseParameters()
    crop: CropParameters = CropParameters()
    score: ScoreParameters = ScoreParameters()
    ignore: IgnoreParameters = IgnoreParameters()
    recapture: RecaptureParameters = RecaptureParameters()
