"""Which Gradle command lines are refused, before Gradle starts."""

import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from droidloop.core.errors import AndroidError
from droidloop.project.gradle.tasks import check_arguments, uses_device
from droidloop.project.gradle.wrapper import GUARD

REFUSED = """
    publish; :lib:publishToMavenLocal; PUBLISHBUNDLE; release; releaseToProduction; uploadArchives; uninstallAll
    :app:uninstallDebug; signingReport; appDistributionUploadDebug; closeAndReleaseRepository; assembleAndPublish
    pub; pTML; :app:pRB; uA; unin; sR; sig; SRT; rel; aDUD; appDist; cARR
    build publish; build pub; test --tests A publish; build -x lint uninstallAll; build -- publish
    build -x -x publish; artifactoryDeploy; jreleaserFullRelease
    build -I x.gradle; build -Ix.gradle; build -qI x.gradle; build --init-script=x.gradle; build -init-script x
    test --tests --init-script=x; build -p /other; build -g /other; build --include-build /other; build --scan
    build -Dscan; build -t; build -Dgradle.user.home=/other; build -D gradle.user.home=/other
    build -Dorg.gradle.jvmargs=-javaagent:x.jar; build -Dorg.gradle.java.home=/other
    cAT -Pandroid.injected.androidTest.leaveApksInstalledAfterRun=false
    cAT -Pandroid.experimental.testOptions.uninstallIncompatibleApks=true
"""
ALLOWED = """
    assembleRelease; :app:bundleRelease; aR; aD; releaseBuild; releaseNotes; releaseUnitTest; testReleaseUnitTest
    :publisher:assembleDebug; assembleUploadDebug; preBuild; run; spotlessCheck; updateDebugScreenshotTest; clean
    signReleaseBundle; build -x publish; test --tests *PublishTest; test --tests 'a.UploadTest.it uploads'
    build -q --offline --stacktrace -Pflag=publish; build -Dorg.gradle.jvmargs=-Xmx4g; help --task publish
    dependencies --configuration releaseRuntimeClasspath
"""


def commands(table):
    return [command.strip() for line in table.strip().split("\n") for command in line.split(";")]


@pytest.mark.parametrize("command", commands(REFUSED))
def test_refused(command, project, client, environ):
    task, *extra_args = shlex.split(command)
    client(environ, ENABLE_DANGEROUS="1").fails(
        "PERMISSION_DENIED", "run_gradle_task", task=task, extra_args=extra_args
    )
    assert project.calls == []


@pytest.mark.parametrize("command", commands(ALLOWED))
def test_allowed(command, project, offline):
    task, *extra_args = shlex.split(command)
    offline.run_gradle_task(task=task, extra_args=extra_args)
    assert project.calls[0]["arguments"][1:] == [task, *GUARD, *extra_args]


@pytest.mark.parametrize(
    "arguments", [{"task": "--init-script"}, {"task": "a b"}, {"task": "a", "extra_args": ["b&calc"]}]
)
def test_options_and_shell_syntax_are_not_tasks(arguments, project, offline):
    offline.fails("INVALID_INPUT", "run_gradle_task", **arguments)


def test_tasks_that_use_a_device():
    device = ["installDebug", ":app:iD", "connectedCheck", "cC", "cAT", "cDAT", "generateBaselineProfile"]
    device += ["deviceCheck", "createDebugCoverageReport"]
    others = ["installDist", "installGitHooks", "init", "cDK", "check", "assembleDebugAndroidTest"]
    others += ["createDebugUnitTestCoverageReport"]
    assert [name for name in device + others if uses_device(["clean", name])] == device


@given(st.lists(st.text("aIpPsR-=:.é ", max_size=12), max_size=4))
def test_a_refused_task_stays_refused_whatever_follows(arguments):
    with pytest.raises(AndroidError):
        check_arguments(["publish", *arguments])
    assert uses_device(["installDebug", *arguments])
