"""Settings, read from the environment."""

from __future__ import annotations

import math
import os
import shlex
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from msgspec import Struct, field, structs

from droidloop.core.errors import AndroidError, Code
from droidloop.core.result import without_surrogates
from droidloop.core.secrets import Secrets

PREFIX = "ANDROID_MCP_"
_SECRET_PREFIX = PREFIX + "SECRET_"
# A week. Sockets and locks overflow on a wait of a few weeks.
_LONGEST_TIMEOUT_SECONDS = 7 * 24 * 3600
_SWITCH = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(("", "0", "false", "no", "off"), False)


class Settings(Struct, kw_only=True, frozen=True, dict=True):
    """Each field but the last three is the variable `ANDROID_MCP_<NAME>`; docs/settings.md explains them."""

    adb_path: str | None = None
    default_serial: str | None = None
    artifacts_dir: Path | None = None
    allowed_host_roots: tuple[Path, ...] = ()
    timeout_seconds: float = 15
    logcat_max_lines: int = 5000
    max_pull_bytes: int = 50 * 1024 * 1024
    enable_dangerous: bool = False
    shell_allowlist: tuple[tuple[str, ...], ...] = ()
    project_root: Path | None = None
    own_packages: tuple[str, ...] = ()
    flows_root: Path = Path(".maestro")
    """Relative to the project."""
    maestro_path: str | None = None
    allow_flow_scripts: bool = False
    http_log_tags: tuple[str, ...] = ()
    http_log_format: str = "auto"
    log_level: str = "warning"
    toolsets: tuple[str, ...] = ()
    ui_backend: str = "auto"
    state_dir: Path | None = None
    maven_repository: str | None = None
    working_dir: Path = field(default_factory=lambda: _working_dir())
    environ: Mapping[str, str] = field(default_factory=lambda: dict(os.environ))
    """Where the SDK and the adb server are looked up, and what child processes inherit."""
    secrets: Mapping[str, str] = {}
    """The values of the `ANDROID_MCP_SECRET_<NAME>` variables, by name."""

    def __post_init__(self) -> None:
        # Secrets move out of the environment here, so that no child process can inherit one.
        environ, secrets = dict(self.environ), dict(self.secrets)
        for name in self.environ:
            if name.startswith(_SECRET_PREFIX) and (value := environ.pop(name)):
                secrets[name.removeprefix(_SECRET_PREFIX)] = value
        structs.force_setattr(self, "environ", environ)
        structs.force_setattr(self, "secrets", secrets)

    @classmethod
    def from_env(cls, environ: Mapping[str, str] | None = None, working_dir: Path | None = None) -> Settings:
        env = _Variables(dict(os.environ if environ is None else environ), working_dir or _working_dir())
        defaults = cls(working_dir=env.working_dir, environ=env.values)
        for name, value in defaults.secrets.items():
            if without_surrogates(value) != value:
                message = f"{_SECRET_PREFIX}{without_surrogates(name)} is not UTF-8 text."
                raise AndroidError(Code.INVALID_INPUT, message, "Set it in UTF-8, or unset it.")
        return cls(
            adb_path=env.text("ADB_PATH"),
            default_serial=env.text("DEFAULT_SERIAL") or env.values.get("ANDROID_SERIAL") or None,
            artifacts_dir=env.path("ARTIFACTS_DIR"),
            allowed_host_roots=tuple(map(env.resolve, env.items("ALLOWED_HOST_ROOTS", os.pathsep))),
            timeout_seconds=min(env.number("TIMEOUT_SECONDS", defaults.timeout_seconds), _LONGEST_TIMEOUT_SECONDS),
            logcat_max_lines=math.ceil(env.number("LOGCAT_MAX_LINES", defaults.logcat_max_lines)),
            max_pull_bytes=math.ceil(env.number("MAX_PULL_BYTES", defaults.max_pull_bytes)),
            enable_dangerous=env.switch("ENABLE_DANGEROUS"),
            shell_allowlist=env.commands("SHELL_ALLOWLIST"),
            project_root=env.path("PROJECT_ROOT"),
            own_packages=env.items("OWN_PACKAGES"),
            flows_root=expand_home(env.text("FLOWS_ROOT") or defaults.flows_root),
            maestro_path=env.text("MAESTRO_PATH"),
            allow_flow_scripts=env.switch("ALLOW_FLOW_SCRIPTS"),
            http_log_tags=env.items("HTTP_LOG_TAGS"),
            http_log_format=env.choice("HTTP_LOG_FORMAT", "auto", "okhttp", "ktor", "dio"),
            log_level=env.choice("LOG_LEVEL", "warning", "error", "warn", "info", "debug"),
            toolsets=tuple(name.lower() for name in env.items("TOOLSETS")),
            ui_backend=env.choice("UI_BACKEND", "auto", "adb"),
            state_dir=env.path("STATE_DIR"),
            maven_repository=env.text("MAVEN_REPOSITORY"),
            working_dir=env.working_dir,
            environ=env.values,
        )

    @cached_property
    def known_secrets(self) -> Secrets:
        """Hides the values of `secrets`."""
        return Secrets(self.secrets.values())

    def state_root(self) -> Path:
        """The private per-user directory for locks and for what is remembered between calls."""
        if self.state_dir:
            return self.state_dir
        from platformdirs import user_state_path

        return user_state_path("droidloop", appauthor=False)

    def __repr__(self) -> str:
        # Test runners print the arguments of a failing call, and the environment holds other tools' secrets.
        shown = (name for name in self.__struct_fields__ if name not in ("environ", "secrets"))
        return f"Settings({', '.join(f'{name}={getattr(self, name)!r}' for name in shown)})"


def _working_dir() -> Path:
    try:
        return Path.cwd()
    except FileNotFoundError:
        message = "The working directory has been deleted."
        raise AndroidError(Code.HOST_FILE_FAILED, message, "Change to a directory that exists.") from None


def expand_home(path: str | Path) -> Path:
    """As in a shell, `~name` stays as it is when there is no such user. `Path.expanduser` would raise."""
    first = next(iter(Path(path).parts), "")
    # Windows makes up a home folder for any name.
    if first.startswith("~") and first != "~" and not os.path.isdir(os.path.expanduser(first)):  # noqa: PTH111, PTH112
        return Path(path)
    return Path(os.path.expanduser(path))  # noqa: PTH111


class _Variables(Struct):
    values: dict[str, str]
    working_dir: Path

    def text(self, name: str) -> str | None:
        return self.values.get(PREFIX + name, "").strip() or None

    def items(self, name: str, separator: str = ",") -> tuple[str, ...]:
        return tuple(filter(None, (item.strip() for item in (self.text(name) or "").split(separator))))

    def resolve(self, path: str) -> Path:
        return (self.working_dir / expand_home(path)).resolve()

    def path(self, name: str) -> Path | None:
        text = self.text(name)
        return self.resolve(text) if text else None

    def number(self, name: str, default: float) -> float:
        try:
            number = float(self.text(name) or default)
        except ValueError:
            number = 0
        if not 0 < number < math.inf:
            raise self._invalid(name, "a number above zero")
        return number

    def switch(self, name: str) -> bool:
        return _SWITCH[self.choice(name, "false", *_SWITCH)]

    def choice(self, name: str, default: str, *others: str) -> str:
        value = (self.text(name) or default).lower()
        if value not in (default, *others):
            raise self._invalid(name, "one of " + ", ".join(dict.fromkeys(filter(None, (default, *others)))))
        return value

    def commands(self, name: str) -> tuple[tuple[str, ...], ...]:
        try:
            return tuple(tuple(shlex.split(command)) for command in self.items(name, ";"))
        except ValueError:
            raise self._invalid(name, "commands separated by ;") from None

    def _invalid(self, name: str, wanted: str) -> AndroidError:
        message = f"{PREFIX}{name} is {self.text(name)!r}."
        return AndroidError(Code.INVALID_INPUT, message, f"Set it to {wanted}, or unset it.")
