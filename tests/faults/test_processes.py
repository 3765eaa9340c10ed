"""Several of our processes share a device, and some of them die."""

import json
import subprocess
import sys
import threading
from collections import Counter

from rig import NOTES, script

from droidloop.core.deadline import Deadline
from droidloop.core.errors import Code
from droidloop.virtual.shell.call import forever

TAPS = 5
WORKER = f"""
import json, sys
from droidloop.dispatch.dispatcher import OperationDispatcher

x = int(sys.argv[1])
with OperationDispatcher(one_shot=x % 2 == 0) as dispatcher:
    print("ready", flush=True)
    sys.stdin.read()
    for y in range(300, 300 + {TAPS}):
        dispatcher.invoke("tap", {{"x": x, "y": y, "observe": False}})
        screen = dispatcher.invoke("inspect_screen")["screen"]
print(json.dumps(screen))
"""


def test_eight_processes_share_one_helper_one_set_of_refs_and_one_journal(device_environ, droid, phone, workdir):
    droid.launch_app(package=NOTES, observe=False)
    assert phone.helper_pid is None
    environ = device_environ | {"ANDROID_MCP_TIMEOUT_SECONDS": "120"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": environ, "cwd": workdir}
    workers = [subprocess.Popen([sys.executable, "-c", WORKER, str(x)], **pipes) for x in range(8)]
    for worker in workers:
        worker.stdout.readline()
    for worker in workers:
        worker.stdin.close()
    screens = []
    for worker in workers:
        with worker:
            screens.append(worker.stdout.read())
    assert [worker.returncode for worker in workers] == [0] * 8
    assert [json.loads(screen) for screen in screens] == [droid.inspect_screen().screen] * 8
    every_tap = Counter((x, y) for x in range(8) for y in range(300, 300 + TAPS))
    assert Counter(each.values for each in phone.inputs) == every_tap
    assert sum("droidloop.Helper" in argv and argv[0] == "app_process" for argv in phone.commands) == 1
    droid.save_flow(name="all")
    assert (workdir / ".maestro/all.yaml").read_text().count("tapOn") == every_tap.total()


def test_a_lock_keeps_others_out_until_its_holder_is_killed(device_environ, droid, phone, tmp_path, monkeypatch):
    droid.launch_app(package=NOTES)
    launching = threading.Event()

    async def never_returns(call):
        launching.set()
        await forever()

    phone.add_command("am", never_returns)
    argv = [script("android-cli"), "launch_app", "--package", NOTES]
    # From another directory: the lock belongs to the device, not to a project.
    with subprocess.Popen(argv, env=device_environ, cwd=tmp_path) as holder:
        try:
            assert launching.wait(60)
            with monkeypatch.context() as patch:
                patch.setattr("droidloop.dispatch.dispatcher.Deadline", lambda _, cancelled: Deadline(1, cancelled))
                assert droid.fails(Code.DEVICE_BUSY, "tap", x=5, y=300).retryable
            assert droid.get_logcat().entries
        finally:
            holder.kill()
    assert not phone.inputs
    assert droid.click_element(target="Email").changes
