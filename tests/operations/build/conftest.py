"""A project whose Gradle wrapper replays what a test tells it to."""

import json
import sys
from itertools import count
from pathlib import Path

import pytest
from rig import NOTES

STAND_IN = Path(__file__).with_name("stand_in_wrapper.py")


class Project:
    def __init__(self, root, scratch):
        self.root = root
        self._scratch = scratch
        self._numbers = count()
        self._plans = {}
        self.write("gradlew", f'#!/bin/sh\nexec "{sys.executable}" -IS "{STAND_IN}" "$@"\n').chmod(0o755)
        self.write("gradlew.bat", f'@"{sys.executable}" -IS "{STAND_IN}" %*\r\n')
        self.write("settings.gradle", "include ':app'\n")
        self.module("app")
        self.gradle()

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def module(self, folder, android="", plugin="com.android.application"):
        script = f"plugins {{ id '{plugin}' }}\nandroid {{\nnamespace '{NOTES}'\n{android}\n}}\n"
        self.write(f"{folder}/build.gradle", script)

    def gradle(self, prints="", *, status=0, writes=None, hangs=False, task=""):
        """What the wrapper does for `task`, or for any other. Contents are text, bytes or a file's path."""
        writes = {target: self._saved(content) for target, content in (writes or {}).items()}
        self._plans[task] = {"prints": self._saved(prints), "status": status, "writes": writes, "hangs": hangs}
        self.write("plans.json", json.dumps(self._plans))

    def answer(self, variants, *, module="app", build_dir=None, is_app=True):
        """What the wrapper says when it is asked for the modules."""
        folders = {"folder": str(self.root / module), "build_dir": str(build_dir or self.root / module / "build")}
        answer = json.dumps([{"name": f":{module}", "is_app": is_app, "variants": variants} | folders])
        self.gradle(task="help", writes={".gradle/droidloop-modules.json": answer})

    def metadata(self, variant, package=NOTES, file="app.apk"):
        elements = [{"type": "SINGLE", "filters": [], "outputFile": file}]
        listing = {"artifactType": {"type": "APK"}, "applicationId": package, "variantName": variant}
        return json.dumps(listing | {"elements": elements})

    def apk_files(self, folder, variant, package=NOTES, apk=b"apk"):
        return {f"{folder}/app.apk": apk, f"{folder}/output-metadata.json": self.metadata(variant, package)}

    def built(self, folder, variant, package=NOTES):
        """Leave an APK as an earlier build would have, and return its path."""
        return next(iter([self.write(*file) for file in self.apk_files(folder, variant, package).items()]))

    @property
    def calls(self):
        file = self.root / "calls.jsonl"
        return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()] if file.exists() else []

    @property
    def tasks(self):
        return [call["arguments"][1] for call in self.calls]

    def requested(self, number):
        """The tasks on that call's command line."""
        return [argument for argument in self.calls[number]["arguments"] if argument.startswith(":")]

    def _saved(self, content):
        if isinstance(content, Path):
            return str(content)
        file = self._scratch / f"content-{next(self._numbers)}"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return str(file)


@pytest.fixture
def project(workdir, tmp_path):
    return Project(workdir, tmp_path)
