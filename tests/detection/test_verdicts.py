"""What a trained version makes of defects, shifts and photos that cannot be judged."""

import cv2
import numpy as np
import pytest

from inspector import photos
from inspector.demo.drawing import DEFECTS, HEIGHT, WIDTH, draw

CAUSES = {
    "moved": "position",
    "dim": "lighting",
    "warm_lamp": "lighting",
    "side_light": "lighting",
    "dirty_belt": "background",
}


def part(defect=None, condition=None):
    return draw(np.random.default_rng(7), defect, condition)


def on_part(photo):
    return cv2.morphologyEx(
        (photo.max(axis=2) > 110).view(np.uint8), cv2.MORPH_CLOSE, np.ones((7, 7))
    )[..., None]


def moved(photo, x=0, zoom=1):
    matrix = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), 0, zoom) + np.array(
        [[0, 0, x], [0, 0, 0]]
    )
    return cv2.warpAffine(
        photo, matrix, (WIDTH, HEIGHT), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )


@pytest.fixture
def judge(trained, tmp_path):
    def run(photo):
        photos.write(
            tmp_path / "photo.png", photo if photo.dtype == np.uint16 else photo.astype(np.uint8)
        )
        (result,) = trained.inspect(tmp_path / "photo.png")
        return result

    return run


def test_a_good_part_passes_with_a_calm_map(judge):
    result = judge(part())
    assert (result.verdict, result.reason, result.shift, result.regions) == ("pass", None, (), ())
    assert result.map.shape == (HEIGHT, WIDTH)
    assert max(result.part_residual, result.background_residual) < 1


@pytest.mark.parametrize("condition", [None, *CAUSES])
@pytest.mark.parametrize("defect", DEFECTS)
def test_a_defect_is_found_under_any_conditions(judge, defect, condition):
    result = judge(part(defect, condition))
    assert result.verdict == "defect"
    assert result.score > result.threshold
    assert result.regions
    assert result.reason


@pytest.mark.parametrize(("condition", "cause"), CAUSES.items())
def test_a_shifted_good_part_passes_with_the_shift_named(judge, condition, cause):
    result = judge(part(condition=condition))
    assert (result.verdict, result.shift[0]) == ("pass", cause)


def test_shifts_are_sized_in_plain_words(judge):
    assert (
        judge(part() * 0.7).shift_details[0].endswith("in training, on part and background alike")
    )
    assert 28 <= int(judge(part() * 0.7).shift_details[0].partition("% darker")[0]) <= 32
    slid = judge(moved(part(), x=56)).shift_details[0]
    assert slid in [f"moved right by {share}% of the frame" for share in (9, 10, 11)]
    assert judge(cv2.GaussianBlur(part(), (0, 0), 1.3)).shift == ("focus",)


def test_a_nearer_camera_is_a_shift_but_a_much_larger_part_is_not(judge):
    result = judge(moved(part(), zoom=1.05))
    assert (result.verdict, result.shift[0]) == ("pass", "position")
    assert judge(moved(part(), zoom=1.2)).verdict != "pass"


@pytest.mark.parametrize("scale", [1, 3])
def test_regions_are_in_the_photos_own_pixels(judge, scale):
    photo = cv2.circle(part(), (280, 305), 7, (30, 30, 30), -1)
    photo = cv2.resize(moved(photo, x=40), None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
    result = judge(photo)
    y, x = np.unravel_index(result.map.argmax(), result.map.shape)
    assert np.hypot(x / scale - 320, y / scale - 305) < 14
    worst = result.regions[0]
    assert worst.x < x < worst.x + worst.width
    assert worst.y < y < worst.y + worst.height
    assert worst.peak == result.map.max()


@pytest.mark.parametrize("gains", [(0.65, 0.65, 0.65), (0.75, 1, 1.1)])
def test_the_same_change_is_a_defect_on_the_part_and_a_shift_on_the_belt(judge, gains):
    photo, mask = part(), on_part(part())
    discoloured = judge(np.where(mask, np.minimum(photo * gains, 255), photo))
    assert discoloured.verdict == "defect"
    assert "lighting" not in discoloured.shift
    assert discoloured.part_residual > 1
    new_belt = judge(np.where(mask, photo, photo * gains))
    assert (new_belt.verdict, new_belt.shift[0]) == ("pass", "background")
    assert new_belt.background_residual > 1 > new_belt.part_residual


def test_a_component_of_the_wrong_colour_is_a_defect(judge):
    photo = part()
    seal = photo[..., :1] > photo[..., 2:] + 45.0
    assert judge(np.where(seal, photo[..., [1, 0, 2]], photo)).verdict == "defect"


def test_a_burr_on_the_outline_is_a_defect(judge):
    assert (
        judge(cv2.ellipse(part(), ((280, 88), (12, 24), 0), (176, 171, 166), -1)).verdict
        == "defect"
    )


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (np.zeros_like, "black"),
        (lambda photo: np.full_like(photo, 255), "white"),
        (lambda photo: np.tile(photo[:70, :70], (6, 8, 1)), "in view"),
        (lambda photo: np.minimum(photo * 2.2, 255), "overexposed"),
        (lambda photo: photo * 0.15, "lamp"),
        (lambda photo: cv2.GaussianBlur(photo, (0, 0), 7), "blurred"),
        (lambda photo: cv2.GaussianBlur(photo, (0, 0), 14), "blurred"),
        (lambda photo: moved(photo, x=160), "outside the frame"),
        (lambda photo: photo[:, :300], "300 × 420 pixels and the training photos are 560 × 420"),
        (lambda photo: photo[::10, ::10], "small defects would not show"),
        (lambda photo: photo[:1, :1], "1 × 1"),
    ],
)
def test_what_cannot_be_judged_is_a_recapture_with_its_cause(judge, spoil, cause):
    result = judge(spoil(part()))
    assert result.verdict == "recapture"
    assert cause in result.reason
    assert np.isfinite([result.score, result.part_residual]).all()


def test_a_second_part_never_passes_uninspected(judge):
    both = np.hstack([moved(part(), x=-45)[:, :470], moved(part("stain"), x=-70)[:, :90]])
    assert judge(both).verdict != "pass"


@pytest.mark.parametrize("corner", [(-1, -1), (1, -1), (1, 1), (-1, 1)])
def test_what_sticks_out_towards_a_corner_of_the_crop_never_passes(judge, corner):
    photo, (x, y) = part(), np.argwhere(on_part(part())[..., 0]).mean(axis=0)[::-1]
    ends = [(round(x + corner[0] * reach), round(y + corner[1] * reach)) for reach in (85, 135)]
    assert judge(cv2.line(photo, *ends, (176, 171, 166), 14)).verdict != "pass"


def test_another_product_never_passes(judge):
    belt = np.tile(part()[:70, :70], (6, 8, 1))
    assert judge(cv2.circle(belt, (280, 210), 130, (176, 171, 166), -1)).verdict != "pass"
    assert judge(np.random.default_rng(0).integers(0, 256, belt.shape)).verdict != "pass"


@pytest.mark.parametrize("factor", [4, 16, 64, 257])
def test_more_bits_score_like_eight_and_still_show_the_light(judge, factor):
    assert judge(part().astype(np.uint16) * factor).score == pytest.approx(
        judge(part()).score, abs=0.06
    )
    dim = judge(part(condition="dim").astype(np.uint16) * factor)
    assert (dim.verdict, dim.shift[0]) == ("pass", "lighting")


@pytest.mark.parametrize("curve", [lambda p: p + 18.0, lambda p: 255 * (p / 255) ** 1.35])
def test_stray_light_and_another_exposure_curve_are_shifts(judge, curve):
    assert judge(curve(part()).clip(0, 255)).verdict == "pass"
    assert judge(curve(part("stain")).clip(0, 255)).verdict == "defect"
