"""What the arguments of a @Preview ask of the device."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec import Struct

from droidloop.core.result import quoted

# Bits of Configuration.uiMode.
_NIGHT_MASK, _NIGHT_YES, _TYPE_MASK, _TYPE_NORMAL = 0x30, 0x20, 0x0F, 0x01
_LOCALE = re.compile(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*")
_SIDE = re.compile(r"(\d{1,5}(?:\.\d+)?)(dp|px)?")
# Width and height in pixels, and dpi, as in the Android SDK's device definitions.
_DEVICES = {
    (1080, 1920, 420): ("nexus 5x", "pixel", "pixel_2"),
    (1080, 1920, 480): ("nexus 5",),
    (1080, 2160, 400): ("pixel_3a_xl",),
    (1080, 2160, 440): ("pixel_3",),
    (1080, 2220, 440): ("pixel_3a",),
    (1080, 2280, 440): ("pixel_4",),
    (1080, 2340, 440): ("pixel_4a", "pixel_5"),
    (1080, 2400, 420): ("pixel_6", "pixel_6a", "pixel_7", "pixel_7a", "pixel_8", "pixel_8a"),
    (1080, 2424, 420): ("pixel_9", "pixel_9a"),
    (1280, 2856, 480): ("pixel_9_pro",),
    (1344, 2992, 480): ("pixel_8_pro", "pixel_9_pro_xl"),
    (1440, 2560, 560): ("nexus 6", "nexus 6p", "pixel_xl"),
    (1440, 2880, 560): ("pixel_2_xl",),
    (1440, 2960, 560): ("pixel_3_xl",),
    (1440, 3040, 560): ("pixel_4_xl",),
    (1440, 3120, 560): ("pixel_6_pro", "pixel_7_pro"),
    (800, 1280, 213): ("nexus 7",),
    (1200, 1920, 320): ("nexus 7 2013",),
    (2048, 1536, 320): ("nexus 9",),
    (2076, 2152, 390): ("pixel_9_pro_fold",),
    (2208, 1840, 420): ("pixel_fold",),
    (2560, 1600, 320): ("nexus 10", "pixel_tablet"),
    (2560, 1800, 320): ("pixel_c",),
    (1024, 768, 160): ("automotive_1024p_landscape",),
    (454, 454, 320): ("wearos_large_round",),
    (384, 384, 320): ("wearos_small_round",),
    (402, 476, 320): ("wearos_rect",),
    (360, 360, 320): ("wearos_square",),
}
_DEFAULT_DPI = 420


class Appearance(Struct, frozen=True):
    """The defaults are those of @Preview. None leaves the device as it is."""

    dark: bool = False
    font_scale: float = 1
    locale: str | None = None
    width_dp: int | None = None
    height_dp: int | None = None

    def words(self) -> Iterator[str]:
        if self.dark:
            yield "dark"
        if self.font_scale != 1:
            yield f"font scale {self.font_scale:g}"
        if self.locale:
            yield self.locale


class Variant(Struct):
    """One @Preview."""

    name: str | None
    appearance: Appearance
    shows_system_ui: bool
    not_applied: list[str]


def read_variant(values: dict[str, str], api: int) -> Variant:
    """From the compiled arguments. `api` is the device's."""
    ui_mode, device, qualifier = int(values.get("uiMode", 0)), values.get("device", ""), values.get("locale", "")
    size, locale = device_size(device), language_tag(qualifier)
    width, height = (max(0, int(values.get(name, 0))) for name in ("widthDp", "heightDp"))
    font_scale = float(values.get("fontScale", 1))
    appearance = Appearance(
        dark=ui_mode & _NIGHT_MASK == _NIGHT_YES,
        font_scale=round(font_scale, 4) if font_scale > 0 else 1,
        locale=locale,
        width_dp=width or (size[0] if size else None),
        height_dp=height or (size[1] if size else None),
    )
    problems = {
        f"device {quoted(device, 80)}": device and not size,
        "the round screen": re.search(r"_round|isRound=true|shape=Round", device),
        f"locale {quoted(qualifier, 40)}": qualifier and not locale,
        "the device type in uiMode": ui_mode & _TYPE_MASK > _TYPE_NORMAL,
        f"apiLevel {values.get('apiLevel')}": int(values.get("apiLevel", -1)) not in (-1, api),
        "backgroundColor": int(values.get("backgroundColor", 0)) and values.get("showBackground") == "1",
        "wallpaper": int(values.get("wallpaper", -1)) != -1,
    }
    not_applied = [what for what, applies in problems.items() if applies]
    return Variant(values.get("name") or None, appearance, values.get("showSystemUi") == "1", not_applied)


def language_tag(qualifier: str) -> str | None:
    """`fr-CA` for the resource qualifier `fr-rCA`, and `sr-Latn` for `b+sr+Latn`."""
    tag = re.sub(r"-r([A-Z]{2})$", r"-\1", re.sub("[+_]", "-", qualifier.removeprefix("b+")))
    return tag if _LOCALE.fullmatch(tag) else None


def device_size(device: str) -> tuple[int, int] | None:
    """In dp, for `id:pixel_5` or `spec:width=411dp,height=891dp,orientation=landscape`."""
    kind, _, rest = device.partition(":")
    if kind != "spec":
        return _known_size(rest)
    spec = {key.strip(): value.strip() for key, _, value in (each.partition("=") for each in rest.split(","))}
    sides = [_side_dp(spec.get(name, ""), spec) for name in ("width", "height")]
    size = _known_size(spec.get("parent", "")) or ((sides[0], sides[1]) if all(sides) else None)
    if size and spec.get("orientation") in ("portrait", "landscape"):
        return (min(size), max(size)) if spec["orientation"] == "portrait" else (max(size), min(size))
    return size


def _known_size(name: str) -> tuple[int, int] | None:
    for (width, height, dpi), names in _DEVICES.items():
        if name.lower() in names:
            return round(width * 160 / dpi), round(height * 160 / dpi)
    return None


def _side_dp(text: str, spec: dict[str, str]) -> int:
    found = _SIDE.fullmatch(text)
    if found is None:
        return 0
    dpi = int(spec["dpi"]) if re.fullmatch(r"[1-9]\d{1,3}", spec.get("dpi", "")) else _DEFAULT_DPI
    in_pixels = (found[2] or spec.get("unit")) == "px"
    return round(float(found[1]) * (160 / dpi if in_pixels else 1))
