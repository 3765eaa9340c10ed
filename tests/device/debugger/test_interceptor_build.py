"""The interceptor that ships is what its source builds."""

import runpy

from rig import REPOSITORY

from droidloop.device.debugger import interceptor


def test_the_shipped_dex_and_jar_match_the_source(tool):
    tool("java")
    build = runpy.run_path(str(REPOSITORY / "interceptor/build.py"))
    assert build["build_dex"]() == interceptor.DEX.read_bytes(), "run interceptor/build.py"
    assert build["build_jar"]() == interceptor.JAR.read_bytes(), "run interceptor/build.py"
