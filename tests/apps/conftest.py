import json

import pytest
from apks import build_apk
from rig import NOTES


@pytest.fixture
def owner(client, device_environ):
    """A client to whom the notes app is an own app."""
    return client(device_environ, OWN_PACKAGES=NOTES)


@pytest.fixture
def trusted(client, device_environ):
    return client(device_environ, ENABLE_DANGEROUS="true")


@pytest.fixture
def built(workdir):
    """`built("app", "free/debug", "freeDebug")` leaves an APK in the project as the Android plugin does."""
    (workdir / "settings.gradle").write_text("include ':app', ':wear'\n")

    def build(module="app", folder="debug", variant="debug", *, package=NOTES, abis=(None,), **options):
        directory = workdir / module / "build/outputs/apk" / folder
        elements = []
        for abi in abis:
            apk = build_apk(directory / f"{abi or module}.apk", package, **options)
            elements.append({"outputFile": apk.name, "filters": [{"filterType": "ABI", "value": abi}] if abi else []})
        metadata = {"artifactType": {"type": "APK"}, "applicationId": package, "variantName": variant}
        (directory / "output-metadata.json").write_text(json.dumps(metadata | {"elements": elements}))
        (workdir / module / "build.gradle").touch()
        return apk

    return build
