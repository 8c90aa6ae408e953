import io
import os
import struct
import zlib

import cv2
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from inspector import photos
from inspector.demo.drawing import draw
from inspector.support.errors import InspectorError, PhotoError

PIXELS = np.random.default_rng(0).integers(0, 256, (40, 60, 3), np.uint8)


def encoded(suffix, pixels=PIXELS):
    return cv2.imencode(suffix, pixels)[1].tobytes()


def saved(image, form, **options):
    image.save(file := io.BytesIO(), form, **options)
    return file.getvalue()


def tiff(pixels, **options):
    tifffile.imwrite(file := io.BytesIO(), pixels, **options)
    return file.getvalue()


RGB, GREY = PIXELS[..., ::-1].copy(), PIXELS[..., 0].copy()
HALF_CLEAR = Image.fromarray(np.dstack([RGB, np.full_like(GREY, 128)]))
DEEP = RGB.astype(np.uint16) * 257
COLOURED = {
    **{suffix: encoded(suffix) for suffix in (".png", ".bmp", ".tif", ".ppm")},
    "webp": saved(Image.fromarray(RGB), "WEBP", lossless=True),
    **{f"alpha {form}": saved(HALF_CLEAR, form, lossless=True) for form in ("PNG", "TIFF", "WEBP")},
    "cmyk": saved(Image.fromarray(RGB).convert("CMYK"), "TIFF"),
    "tiles": tiff(RGB, tile=(16, 16), compression="lzw"),
    "16 bits": encoded(".png", PIXELS.astype(np.uint16) * 257),
    "16-bit planes": tiff(np.moveaxis(DEEP, -1, 0), planarconfig="separate", photometric="rgb"),
    "big-endian": tiff(DEEP, byteorder=">"),
}
GREYS = {
    "grey": encoded(".png", GREY),
    **{
        f"palette {form}": saved(Image.fromarray(GREY).convert("P"), form)
        for form in ("PNG", "BMP", "TIFF")
    },
    "white is zero": tiff(255 - GREY, photometric="miniswhite"),
    "pgm": encoded(".pgm", GREY),
    "pgm up to 1000": b"P5 60 40 1000\n" + (GREY * (1000 / 255)).round().astype(">u2").tobytes(),
}


@pytest.mark.parametrize("form", [*COLOURED, *GREYS])
def test_lossless_forms_give_the_same_pixels(form):
    pixels = photos.to_bytes(photos.decode((COLOURED | GREYS)[form]), 65535)
    assert np.array_equal(pixels, PIXELS if form in COLOURED else np.dstack([GREY] * 3))


def test_a_cmyk_jpeg_has_its_colours():
    data = saved(Image.fromarray(RGB).convert("CMYK"), "JPEG", quality=100, subsampling=0)
    assert cv2.absdiff(photos.decode(data), PIXELS).max() < 5


@given(st.sampled_from([".png", ".jpg", ".bmp", ".ppm", ".webp", ".tif"]), st.floats(0, 0.95))
def test_a_cut_off_file_is_refused(suffix, share):
    data = encoded(suffix)
    with pytest.raises(PhotoError):
        photos.decode(data[: int(share * len(data))])


def test_a_cut_off_jpeg_is_refused_though_it_was_given_an_end():
    with pytest.raises(PhotoError, match="cut off"):
        photos.decode(encoded(".jpg")[:2000] + b"\xff\xd9")


@given(st.sampled_from(list(COLOURED.values())), st.integers(0, 300), st.integers(0, 255))
def test_a_damaged_header_gives_pixels_or_a_reason(data, place, value):
    try:
        assert photos.decode(data[:place] + bytes([value]) + data[place + 1 :]).shape[2] == 3
    except PhotoError as error:
        assert str(error).endswith(".")


@pytest.mark.parametrize("form", ["WEBP", "PNG", "TIFF", "JPEG"])
@pytest.mark.parametrize("orientation", range(9))
def test_orientation_is_applied(form, orientation):
    (exif := Image.Exif())[0x0112] = orientation
    data = saved(Image.fromarray(RGB), form, exif=exif, lossless=True)
    upright = np.array(ImageOps.exif_transpose(Image.open(io.BytesIO(data))))[..., ::-1]
    assert cv2.absdiff(photos.decode(data), upright.copy()).max() <= 2


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (tiff(np.stack([GREY] * 2)), "several pictures"),
        (tiff(GREY.astype(np.float32)), "float32"),
        (encoded(".png", np.zeros((1, 40_000), np.uint8)), "along a side"),
    ],
    ids=["pages", "floats", "long"],
)
def test_what_would_be_misread_is_refused(data, cause):
    with pytest.raises(PhotoError, match=cause):
        photos.decode(data)


def test_a_huge_photo_is_refused_before_its_file_is_read(tmp_path):
    data = bytearray(encoded(".png"))
    data[16:24] = struct.pack(">II", 50_000, 50_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with open(tmp_path / "huge.png", "wb") as file:
        file.write(data)
        file.truncate(30_000_000)
    with pytest.raises(PhotoError, match="megapixels"):
        photos.read_bytes(tmp_path / "huge.png")


def test_twelve_bits_keep_their_scale_when_the_light_falls():
    bright = photos.decode(encoded(".png", PIXELS.astype(np.uint16) * 16))
    white = photos.white_level(bright)
    assert white == 4095
    assert photos.to_bytes(bright // 8, white).max() == 32


def test_folders_are_searched_without_their_clutter(tmp_path):
    for name in (
        "b.JPG",
        "sub/a.png",
        "Thumbs.db",
        "._b.jpg",
        "notes.txt",
        ".hidden/c.png",
        "@eaDir/d.jpg",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert photos.find(tmp_path) == [str(tmp_path / "b.JPG"), str(tmp_path / "sub/a.png")]


def test_an_empty_folder_is_named(tmp_path):
    with pytest.raises(InspectorError, match="no photos"):
        photos.find([tmp_path])


def test_a_large_photo_with_odd_sides_is_scaled_without_moving_its_content():
    photo = cv2.circle(np.zeros((2451, 4899), np.uint8), (4000, 2000), 200, 255, -1)
    moments = cv2.moments(photos.resize(photo, (490, 245)))
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    assert centre == pytest.approx((399.6, 199.5), abs=0.3)


def test_linked_folders_are_searched_and_no_photo_format_is_passed_over(tmp_path):
    others = [f"a.{suffix}" for suffix in ("cr2", "dcm", "exr", "nef", "pbm", "tga")]
    for name in (*(f"in/{name}" for name in others), "elsewhere/b.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(tiff(RGB))
    for link, target in (("linked", "elsewhere"), ("circle", "in"), ("lost", "unplugged")):
        (tmp_path / "in" / link).symlink_to(tmp_path / target)
    found = [os.path.relpath(path, tmp_path / "in") for path in photos.find(tmp_path / "in")]
    assert found == [*others, "lost", os.path.join("linked", "b.png")]
    with pytest.raises(PhotoError, match="raw format"):
        photos.read(tmp_path / "in/a.nef")


def jpeg(seed, *options):
    return cv2.imencode(".jpg", draw(np.random.default_rng(seed)), options)[1].tobytes()


def with_quirk(data, quirk):
    """As some cameras write it."""
    tables, scan = data.index(b"\xff\xdb"), data.index(b"\xff\xda") + 14
    return {
        "none": data,
        "padded end": data[:-2] + bytes(700) + data[-2:],
        "spare bytes": data[:-2] + b"\x55" * 9 + data[-2:],
        "trailer": data + bytes(900) + b"maker's notes",
        "gap in the header": data[:tables] + b"gap" + data[tables:],
        "JFIF 2": data[:11] + b"\2" + data[12:],
        "zeroed scan header": data[: scan - 3] + bytes(3) + data[scan:],
    }[quirk]


QUIRKS = ["none", "padded end", "trailer", "gap in the header", "JFIF 2", "zeroed scan header"]


@pytest.mark.parametrize("quirk", [*QUIRKS, "spare bytes"])
def test_a_cameras_harmless_quirk_gives_the_same_pixels(quirk):
    assert cv2.absdiff(photos.decode(with_quirk(jpeg(0), quirk)), photos.decode(jpeg(0))).max() <= 2


@pytest.mark.parametrize("quirk", QUIRKS)
def test_a_jpeg_with_a_zeroed_block_is_refused(quirk):
    data, random = jpeg(0), np.random.default_rng(0)
    for size in (512, 4096) * 50:
        at = random.choice([*random.integers(700, len(data) - size - 2, 9), len(data) - size - 2])
        with pytest.raises(PhotoError, match="damaged"):
            photos.decode(with_quirk(data[:at] + bytes(size) + data[at + size :], quirk))


def test_a_jpeg_that_goes_on_with_the_bytes_of_another_is_refused():
    old, new = jpeg(0), jpeg(1, cv2.IMWRITE_JPEG_QUALITY, 50)
    for at in range(2048, len(new) - 2048, 2048):
        with pytest.raises(PhotoError, match="damaged"):
            photos.decode(new[:at] + old[at:])


@pytest.mark.parametrize("option", [cv2.IMWRITE_JPEG_OPTIMIZE, cv2.IMWRITE_JPEG_PROGRESSIVE])
def test_the_zeros_that_stand_for_a_flat_background_are_no_damage(option):
    flat = cv2.copyMakeBorder(PIXELS, *[400] * 4, cv2.BORDER_CONSTANT)
    data = cv2.imencode(".jpg", flat, [option, 1])[1].tobytes()
    assert photos.decode(data).shape == flat.shape


@pytest.mark.parametrize("suffix", [".bmp", ".ppm"])
def test_zeros_that_begin_inside_a_row_were_never_written(suffix):
    data = encoded(suffix)
    with pytest.raises(PhotoError, match="not written to its end"):
        photos.decode(data[:-1000] + bytes(1000))
    for border in ((9, 9, 0, 0), (40,) * 4):
        framed = cv2.copyMakeBorder(PIXELS, *border, cv2.BORDER_CONSTANT)
        assert np.array_equal(photos.decode(encoded(suffix, framed)), framed)
