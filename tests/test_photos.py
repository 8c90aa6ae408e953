import io
import struct
import zlib

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from inspector import photos
from inspector.errors import InspectorError, PhotoError

PIXELS = np.random.default_rng(0).integers(0, 256, (40, 60, 3), np.uint8)


def encoded(suffix, pixels=PIXELS):
    return cv2.imencode(suffix, pixels)[1].tobytes()


@pytest.mark.parametrize("suffix", [".png", ".bmp", ".tif", ".ppm"])
def test_lossless_forms_give_the_same_pixels(suffix):
    assert np.array_equal(photos.decode(encoded(suffix)), PIXELS)


@given(st.sampled_from([".png", ".jpg", ".bmp", ".ppm", ".webp"]), st.floats(0, 0.95))
def test_a_cut_off_file_is_refused(suffix, share):
    data = encoded(suffix)
    with pytest.raises(PhotoError):
        photos.decode(data[: int(share * len(data))])


@pytest.mark.parametrize("form", ["JPEG", "WEBP", "PNG"])
def test_orientation_is_applied(form):
    exif, file = Image.Exif(), io.BytesIO()
    exif[0x0112] = 6
    Image.fromarray(PIXELS).save(file, form, exif=exif)
    assert photos.size_of(photos.decode(file.getvalue())) == (40, 60)


def test_a_huge_photo_is_refused_from_its_header():
    data = bytearray(encoded(".png"))
    data[16:24] = struct.pack(">II", 50_000, 50_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(PhotoError, match="megapixels"):
        photos.decode(bytes(data))


def test_twelve_bits_keep_their_scale_when_the_light_falls():
    bright = photos.decode(encoded(".png", PIXELS.astype(np.uint16) * 16))
    white = photos.white_level(bright)
    assert white == 4095
    assert photos.to_bytes(bright // 8, white).max() == 32


def test_folders_are_searched_without_their_clutter(tmp_path):
    for name in ("b.JPG", "sub/a.png", "Thumbs.db", "._b.jpg", "notes.txt", ".hidden/c.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert photos.find(tmp_path) == [str(tmp_path / "b.JPG"), str(tmp_path / "sub/a.png")]


def test_an_empty_folder_is_named(tmp_path):
    with pytest.raises(InspectorError, match="no photos"):
        photos.find([tmp_path])
