"""What a Gradle command line would do, as far as its words tell: what is refused, and what needs a device.

This answers at once, before a batch's first step too. guard.init.gradle then judges the tasks that Gradle would run.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from droidloop.core.errors import AndroidError, Code

_REFUSED_VERBS = ("publish", "release", "upload", "uninstall", "promote", "deploy")
_REFUSED_ANYWHERE = re.compile("publish|upload|uninstall|signingreport|artifactorydeploy|and(?:release|deploy|promote)")
# Well-known tasks that do those things under another first word.
_REFUSED_NAMES = (
    *("appDistributionUpload", "bintrayUpload", "closeAndRelease", "githubRelease"),
    *("jreleaserAnnounce", "jreleaserDeploy", "jreleaserFullRelease", "jreleaserRelease"),
)
# After these comes a variant, which may have any name.
_BUILD_VERBS = ("assemble", "bundle", "compile", "test", "lint", "install", "connected", "package", "prepare")
_HARMLESS_RELEASE = re.compile(
    "release(?:build|notes|changelog|check|classes|lint|dependencies|osslicensestask|(?:unit|android)?test"
    "|(?:sources|javadoc)(?:jar)?)"
)
_OTHER_DEVICE_TASKS = re.compile(
    "(?:generate|collect).*baselineprofile|devicecheck|deviceandroidtest|create.*(?:debug|androidtest)coveragereport"
)

_REFUSED_OPTIONS = {
    **dict.fromkeys(("init-script", "I", "gradle-user-home", "g", "include-build"), "runs code from elsewhere"),
    **dict.fromkeys(("project-dir", "p", "build-file", "b", "settings-file", "c"), "runs another build"),
    **dict.fromkeys(("continuous", "t", "foreground"), "never ends"),
    "project-cache-dir": "writes outside the project",
    "scan": "uploads a report of the build",
}
_SHORT_FLAGS = re.compile(r"-(?:[adimqsSw]+|[PDx].*)")
_TAKES_A_VALUE = (
    *("-x", "--exclude-task", "-P", "--project-prop", "-D", "--system-prop", "--console", "--warning-mode"),
    *("--tests", "--task", "--group", "--configuration", "--dependency", "--property"),
)
_REFUSED_PROPERTY = re.compile(
    r"(?:user\.home|java\.home|scan)(?:=|$)|uninstall\w*=(?!false)|leaveApksInstalledAfterRun(?!=true$)", re.IGNORECASE
)
_JVM_OPTIONS = re.compile(r"jvm\.?(?:args|options)=(.*)", re.IGNORECASE)
_MEMORY_OPTION = re.compile(r"-X(?:m[xs]|ss|X:Max\w+Size=)\d+\w?")


def check_arguments(arguments: Sequence[str]) -> None:
    for argument in arguments:
        if reason := _why_option_is_refused(argument):
            raise _denied(f"{argument} {reason}.", "Leave it out, or ask the user to run the command.")
    for name in _task_names(arguments):
        if _is_refused(name):
            message = f"{name} may publish, release, upload, uninstall or print signing keys."
            raise _denied(message, "Ask the user to run it.")
        if full := _refused_abbreviation(name):
            raise _denied(f"Gradle could take {name} as short for a {full} task.", "Write the task's full name.")


def uses_device(arguments: Sequence[str]) -> bool:
    """Whether a task installs on a device. Left to itself, Gradle does that on every connected one."""
    return any(map(_is_device_task, _task_names(arguments)))


def _task_names(arguments: Sequence[str]) -> Iterator[str]:
    remaining = iter(arguments)
    for argument in remaining:
        if argument in _TAKES_A_VALUE:
            next(remaining, None)
        elif not argument.startswith("-"):
            yield argument.rstrip(":").rpartition(":")[2]


def _why_option_is_refused(argument: str) -> str | None:
    if argument.startswith("-"):
        if reason := _REFUSED_OPTIONS.get(argument.lstrip("-").partition("=")[0]):
            return reason
        # Gradle reads `-qIfile` as `-q -I file`.
        if not argument.startswith("--") and not _SHORT_FLAGS.fullmatch(argument):
            return "may hold an option that is not allowed, unlike a long one such as --info"
    jvm = _JVM_OPTIONS.search(argument)
    if jvm and not all(map(_MEMORY_OPTION.fullmatch, jvm[1].split())):
        return "could load code into Gradle: only memory sizes may be set"
    if argument[:1] == "-" or "=" in argument:
        return "changes what Gradle runs, uploads or uninstalls" if _REFUSED_PROPERTY.search(argument) else None
    return None


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z][a-z\d]*|[a-z\d]+", name)]


def _is_refused(name: str) -> bool:
    words = _words(name)
    joined = "".join(words)
    if words and words[0] in _BUILD_VERBS and "and" not in words:
        return False
    return bool(_REFUSED_ANYWHERE.search(joined)) or (
        joined.startswith((*_REFUSED_VERBS, *map(str.lower, _REFUSED_NAMES)))
        and not _HARMLESS_RELEASE.fullmatch(joined)
    )


def _refused_abbreviation(name: str) -> str | None:
    """Gradle completes each word of a name, in any letter case: `pTML` is publishToMavenLocal."""
    words = _words(name)
    if not words or _HARMLESS_RELEASE.fullmatch("".join(words)):
        return None
    if len(words) <= len("signingreport") and re.match(".*".join(words), "signingreport"):
        return "signingReport"
    for full in _REFUSED_NAMES:
        # `aD` is assembleDebug, since Gradle prefers a name with as many words.
        if _abbreviates(words, _words(full)) and (len(words) >= len(_words(full)) or len(name) > 3):
            return full
    return next((verb for verb in _REFUSED_VERBS if verb.startswith(words[0])), None)


def _abbreviates(words: Sequence[str], full: Sequence[str]) -> bool:
    return all(whole.startswith(word) for word, whole in zip(words, full, strict=False))


def _is_device_task(name: str) -> bool:
    words = _words(name)
    joined = "".join(words)
    if not words:
        return False
    if "install".startswith(words[0]) or joined.startswith("install"):
        return not re.search("dist$|hook", joined)
    if "connected".startswith(words[0]) and len(words[0]) < 3:
        return _abbreviates(words[1:], ["check"]) or _abbreviates(words[-2:], ["android", "test"])
    return joined.startswith("conn") or bool(_OTHER_DEVICE_TASKS.fullmatch(joined))


def _denied(message: str, next_step: str) -> AndroidError:
    return AndroidError(Code.PERMISSION_DENIED, message, next_step)
