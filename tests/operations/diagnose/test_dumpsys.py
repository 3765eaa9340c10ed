import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rig import NOTES

from droidloop.core.errors import Code
from droidloop.formats.dumpsys import parse_gfxinfo, parse_meminfo

MEMORY_FIELDS = (
    "pid total_pss_kb total_rss_kb total_swap_kb java_heap_kb native_heap_kb code_kb stack_kb graphics_kb "
    "private_other_kb system_kb activities app_contexts views view_roots web_views"
)
MEMORY = {
    "demo_app": (20602, 337790, 421296, 162, 69716, 80824, 30304, 2072, 57172, 72624, 25078, 1, 7, 779, 1, 4),
    "oppo_launcher": (10396, 148046, None, 0, 10908, 69928, 12504, 56, 43532, 4024, 7094, 1, 15, 348, 1, 0),
    "react_native_utf16": (6972, 226810, 392776, 330, 31216, 68820, 42856, 1932, 4916, 59096, 17974, 1, 8, 30, 1, 0),
    "systemui": (2084, 96932, 182691, 0, 15316, 22136, 12600, 1120, 27095, 5024, 13641, 0, 25, 863, 6, 0),
}
RENDERING = {
    "framestats_utf16": [6972, 3, 2, 66.67, (125, 550, 550, 550), (3, 5, 5, 5), 1, 0, 2, 0, 2, 2],
    "summary_a": [14824, 35360, 23595, 66.73, (28, 48, 53, 57), None, 4838, 12547, 5842, 3, 11523, 12149],
    "summary_b": [2599, 21, 4, 19.05, (19, 57, 57, 200), (4, 5, 9, 9), 1, 35, 4, 1, 1, 4],
}


def start_notes(phone):
    phone.log("I", "Notes", "started", package=NOTES)


@pytest.mark.parametrize("name", MEMORY)
def test_memory_figures_equal_those_of_a_real_dump(offline, saved, name):
    (found,) = offline.dumpsys_meminfo(file=saved(f"dumpsys/meminfo_{name}.txt")).to_data()["processes"]
    del found["process"]
    pairs = zip(MEMORY_FIELDS.split(), MEMORY[name], strict=True)
    assert found == {field: figure for field, figure in pairs if figure is not None}


@pytest.mark.parametrize("name", RENDERING)
def test_rendering_figures_equal_those_of_a_real_dump(offline, saved, name):
    (found,) = offline.dumpsys_gfxinfo(file=saved(f"dumpsys/gfxinfo_{name}.txt")).processes
    values = msgspec.structs.astuple(found)[1:]
    figures = [msgspec.structs.astuple(each) if isinstance(each, msgspec.Struct) else each for each in values]
    assert figures == RENDERING[name]


def test_each_process_of_an_app_has_its_own_figures(offline, write):
    dump = "** MEMINFO in pid 1 [a.b] **\n TOTAL 10 5\n WebViews: 2\n** MEMINFO in pid 2 [a.b:sync] **\n TOTAL 20 5\n"
    assert offline.dumpsys_meminfo(file=write("dump.txt", dump), package="a.b").to_data()["processes"] == [
        {"process": "a.b", "pid": 1, "total_pss_kb": 10, "web_views": 2},
        {"process": "a.b:sync", "pid": 2, "total_pss_kb": 20},
    ]
    offline.fails(Code.INVALID_INPUT, "dumpsys_meminfo", file="dump.txt", package="a.c")
    offline.fails(Code.INVALID_INPUT, "dumpsys_gfxinfo", file="dump.txt")


@pytest.mark.parametrize("api", [26, 34])
def test_memory_of_a_running_app(attach, client, device_environ, api):
    phone = attach(api=api)
    start_notes(phone)
    droid = client(device_environ, DEFAULT_SERIAL=phone.serial)
    (memory,) = droid.dumpsys_meminfo(package=NOTES).processes
    assert (memory.pid, memory.java_heap_kb) == (phone.pid(NOTES), 9412)
    assert (memory.total_rss_kb is None) == (api == 26)
    assert "java heap 9.2 MB" in droid.text("dumpsys_meminfo", package=NOTES)


def test_a_reset_returns_the_figures_so_far_and_leaves_no_percentiles(droid, phone):
    start_notes(phone)
    phone.run(lambda android: setattr(android.processes.named(NOTES), "frames_drawn", 40))
    assert "40 frames, 4 janky (10%)" in droid.text("dumpsys_gfxinfo", package=NOTES, reset=True)
    (stats,) = droid.dumpsys_gfxinfo(package=NOTES).processes
    assert (stats.total_frames, stats.janky_percent, stats.frame_ms) == (0, None, None)


@pytest.mark.parametrize("operation", ["dumpsys_meminfo", "dumpsys_gfxinfo"])
def test_an_app_that_is_not_running_has_no_figures(droid, operation):
    droid.fails(Code.APP_NOT_RUNNING, operation, package=NOTES)
    droid.fails(Code.APP_NOT_INSTALLED, operation, package="com.example.absent")


PIECES = ["** MEMINFO in pid 1 [a] **", "** Graphics info for pid 1 [a] **", "TOTAL", "App Summary", "\n", " 0", " 7"]


@given(st.lists(st.sampled_from([*PIECES, "Total frames rendered:", "Janky frames:"]) | st.text(max_size=5)))
def test_any_text_parses(pieces):
    text = "".join(pieces)
    assert all(each.total_pss_kb >= 0 for each in parse_meminfo(text))
    assert all(each.total_frames or each.frame_ms is None for each in parse_gfxinfo(text))
