import sys

import pytest

from inspector.gui.launch import packages_for


def test_missing_libraries_are_named_as_packages():
    listing = """
        libxcb-cursor.so.0 => not found
        libEGL.so.1 => not found
        libxkbcommon-x11.so.0 => not found
        libglib-2.0.so.0 => not found
        libc.so.6 => /lib/libc.so.6 (0x00007f)
    """
    assert packages_for(listing) == [
        "libegl1",
        "libglib2.0-0",
        "libxcb-cursor0",
        "libxkbcommon-x11-0",
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="only X11 can lack its display")
def test_a_window_that_cannot_open_does_not_abort(command):
    done = command(QT_QPA_PLATFORM="xcb", DISPLAY="")
    assert done.returncode == 1
    assert "The window" in done.stderr
