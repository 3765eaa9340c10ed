"""The injected code that ships is what its source builds."""

import runpy

from rig import REPOSITORY

from droidloop.device.debugger import injected


def test_the_shipped_dex_and_jar_match_the_source(tool):
    tool("java")
    build = runpy.run_path(str(REPOSITORY / "injected/build.py"))
    assert build["build_dex"]() == injected.DEX.read_bytes(), "run injected/build.py"
    assert build["build_jar"]() == injected.JAR.read_bytes(), "run injected/build.py"
