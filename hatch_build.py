"""Puts u2.jar, which the helper is linked against, into the wheel together with its licences.

It comes from uiautomator2, a requirement of the build only, so users can have any release of that beside droidloop.
The folder is outside the package so that an editable install gets it too, with nothing written into the checkout.
"""

from importlib.metadata import files
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

FOLDER = "droidloop_u2"
TAKEN = {"u2.jar": "u2.jar", "LICENSE": "LICENSE-uiautomator2.txt"}


class U2JarHook(BuildHookInterface):
    def initialize(self, version, build_data):
        installed = {file.name: file.locate() for file in files("uiautomator2")}
        sources = {name: installed[theirs] for theirs, name in TAKEN.items()}
        sources |= {path.name: path for path in Path(self.root, "helper", "u2").iterdir()}
        build_data["force_include"] |= {str(source): f"{FOLDER}/{name}" for name, source in sources.items()}
