"""Starting Gradle, following it and ending it."""

import os
import subprocess
import sys
import threading

import psutil
import pytest

from droidloop.core.errors import AndroidError
from droidloop.project.gradle.wrapper import gradle_command

SO_FAR = "e: /p/A.kt:1:2 Early\n> Task :app:slow\nhalf a li"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Windows runs gradlew.bat")


def survivors(project):
    def alive(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return list(filter(alive, map(int, (project.root / "pids").read_text().split())))


def test_cancelling_ends_the_tree_and_keeps_the_output(project, offline):
    project.gradle(SO_FAR, hangs=True)
    cancelled = threading.Event()

    def cancel_at_the_slow_task(message):
        if message == ":app:slow":
            cancelled.set()

    with pytest.raises(AndroidError) as caught:
        offline.dispatcher.call(
            "run_gradle_task", {"task": "build"}, progress=cancel_at_the_slow_task, cancelled=cancelled
        )
    result = caught.value.result
    assert (caught.value.code, result.success, result.exit_code) == ("CANCELLED", False, None)
    assert (result.compile_errors[0].message, result.raw_output_tail) == ("Early", SO_FAR)
    assert survivors(project) == []


def test_a_time_out_ends_the_tree_and_keeps_the_output(project, offline):
    project.gradle(SO_FAR, hangs=True)
    error = offline.fails("TIMEOUT", "run_gradle_task", task="build", timeout=2)
    assert error.details["raw_output_tail"] == SO_FAR
    assert survivors(project) == []


def test_our_exit_ends_a_build_on_another_thread(project, environ):
    project.gradle(SO_FAR, hangs=True)
    script = """if True:
        import threading
        from droidloop.dispatch.dispatcher import OperationDispatcher
        running = threading.Event()
        progress = lambda message: message == ":app:slow" and running.set()
        call = lambda: OperationDispatcher().call("run_gradle_task", {"task": "build"}, progress=progress)
        threading.Thread(target=call, daemon=True).start()
        assert running.wait(30)
    """
    subprocess.run([sys.executable, "-c", script], cwd=project.root, env=environ, check=True)
    assert survivors(project) == []


def test_a_build_may_not_take_over_half_an_hour(project, offline):
    offline.fails("INVALID_INPUT", "run_gradle_task", task="build", timeout=1801)


def test_gradle_gets_no_secrets(project, client, environ):
    client(environ | {"KEPT": "yes"}, SECRET_PASSWORD="hunter2!").run_gradle_task(task="build")
    given = project.calls[0]["environ"]
    assert given["KEPT"] == "yes"
    assert "hunter2!" not in given.values()


def test_a_device_task_goes_to_the_chosen_device_and_leaves_the_app(project, droid, attach, adb_server):
    other = attach()
    droid.inspect_screen(serial=other.serial)
    assert other.helper_pid
    droid.run_gradle_task(task="connectedCheck", serial=other.serial)
    [call] = project.calls
    assert call["environ"]["ANDROID_SERIAL"] == other.serial
    assert call["environ"]["ADB_SERVER_SOCKET"].endswith(f":{call['environ']['ANDROID_ADB_SERVER_PORT']}")
    assert call["arguments"][-1] == "-Pandroid.injected.androidTest.leaveApksInstalledAfterRun=true"
    assert other.helper_pid is None


def test_a_device_task_never_goes_to_every_device(project, client, environ, adb_server, attach):
    attach(), attach()
    client(environ | adb_server.env).fails("DEVICE_AMBIGUOUS", "run_gradle_task", task="iD")
    assert project.calls == []


def test_a_batch_refuses_a_task_that_installs(project, droid):
    steps = [{"name": "run_gradle_task", "input": {"task": task}} for task in ("assembleDebug", "installDebug")]
    droid.fails("PERMISSION_DENIED", "batch", actions=steps)
    assert project.calls == []


def test_a_project_without_a_wrapper(project, offline):
    (project.root / "gradlew").unlink()
    (project.root / "gradlew.bat").unlink()
    assert "gradle wrapper" in offline.fails("GRADLE_ERROR", "run_gradle_task", task="build").next_step


@posix_only
def test_a_wrapper_that_lost_its_executable_bit_runs(project, offline):
    (project.root / "gradlew").chmod(0o644)
    assert offline.run_gradle_task(task="build").success


@posix_only
def test_a_wrapper_with_windows_line_ends_is_explained(project, offline):
    project.write("gradlew", "#!/bin/sh\r\nexit 0\r\n")
    assert "line ends" in offline.fails("GRADLE_ERROR", "run_gradle_task", task="build").message


def test_windows_gets_the_batch_wrapper_by_a_relative_path(project):
    assert gradle_command(project.root, ["build"], "win32")[:4] == ["cmd", "/d", "/c", ".\\gradlew.bat"]


def test_old_logs_are_removed(project, offline):
    for number in range(40):
        project.write(f".droidloop/gradle/20200101-0000{number:02}-build.log", "")
    offline.run_gradle_task(task="build")
    names = sorted(path.name for path in (project.root / ".droidloop/gradle").iterdir())
    assert (len(names), names[0]) == (31, "20200101-000010-build.log")


@pytest.fixture
def jdk(tmp_path):
    def install(folder, version):
        home = tmp_path / folder
        (home / "bin").mkdir(parents=True)
        (home / "bin" / ("java.exe" if os.name == "nt" else "java")).touch()
        (home / "release").write_text(f'JAVA_VERSION="{version}"\n')
        return home

    return install


@pytest.mark.parametrize(
    ("java_home", "gradle", "chosen"),
    [("21.0.2", "8.13", "own"), ("25", "8.13", "studio"), ("1.8.0_402", "8.2", "studio"), ("11.0.2", "7.6", "own")],
)
def test_java_home_is_used_unless_gradle_cannot_run_on_it(java_home, gradle, chosen, jdk, project, client, environ):
    homes = {
        "own": jdk("own", java_home),
        "studio": jdk("Applications/Android Studio.app/Contents/jbr/Contents/Home", 17),
    }
    project.write("gradle/wrapper/gradle-wrapper.properties", f"distributionUrl=https\\://x/gradle-{gradle}-bin.zip")
    variables = {"JAVA_HOME": str(homes["own"]), "HOME": str(homes["own"].parent), "PATH": ""}
    client(environ | variables).run_gradle_task(task="build")
    assert project.calls[0]["environ"]["JAVA_HOME"] == str(homes[chosen])


def test_the_jdk_chosen_in_android_studio_comes_first(jdk, project, client, environ):
    chosen = jdk("chosen", 21)
    project.write(".gradle/config.properties", f"#Saved\r\njava.home={chosen.as_posix()}\r\n")
    client(environ | {"JAVA_HOME": str(jdk("own", 17))}).run_gradle_task(task="build")
    assert project.calls[0]["environ"]["JAVA_HOME"] == str(chosen)
