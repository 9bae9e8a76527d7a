"""Finds what Qt needs of a Linux system before Qt is loaded, since Qt itself would only abort."""

import ctypes
import os
import sys

from lelantus.errors import UserError

# Each library's package on Debian or Ubuntu, and on Fedora.
BASE_LIBRARIES = {
    "libGL.so.1": ("libgl1", "libglvnd-glx"),
    "libEGL.so.1": ("libegl1", "libglvnd-egl"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon"),
}
X11_LIBRARIES = {
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image"),
    "libxcb-render-util.so.0": ("libxcb-render-util0", "xcb-util-renderutil"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
}
SOUND_LIBRARIES = {
    "libpulse.so.0": ("libpulse0", "pulseaudio-libs"),
    "libva-drm.so.2": ("libva-drm2", "libva"),
    "libXrandr.so.2": ("libxrandr2", "libXrandr"),
    "libgssapi_krb5.so.2": ("libgssapi-krb5-2", "krb5-libs"),
}


def has_display() -> bool:
    variables = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return sys.platform != "linux" or any(os.environ.get(name) for name in variables)


def require(libraries: dict[str, tuple[str, str]]) -> None:
    missing = [name for name in libraries if sys.platform == "linux" and not _loads(name)]
    if missing:
        debian, fedora = (
            " ".join(packages) for packages in zip(*map(libraries.__getitem__, missing), strict=True)
        )
        raise UserError(
            f"Qt needs {', '.join(missing)}. On Debian or Ubuntu: sudo apt install {debian}. "
            f"On Fedora: sudo dnf install {fedora}."
        )


def require_for_windows() -> None:
    if not has_display():
        raise UserError("There is no display to open a window on. Run this on a desktop, or set DISPLAY.")
    platform = os.environ.get("QT_QPA_PLATFORM") or (
        "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    )
    require(BASE_LIBRARIES | (X11_LIBRARIES if platform == "xcb" else {}))


def _loads(name: str) -> bool:
    try:
        ctypes.CDLL(name)
    except OSError:
        return False
    return True
