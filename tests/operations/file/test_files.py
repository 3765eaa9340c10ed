from pathlib import Path

import pytest
from rig import NOTES

from droidloop.virtual.shell.call import forever
from droidloop.virtual.system.packages import Package

BYTES = bytes(range(256)) * 1000


@pytest.fixture
def artifacts(tmp_path):
    return tmp_path / "artifacts"


@pytest.fixture
def puller(client, device_environ, artifacts):
    return client(device_environ, ARTIFACTS_DIR=artifacts, MAX_PULL_BYTES=len(BYTES))


@pytest.fixture
def shell(client, device_environ):
    return client(device_environ, ENABLE_DANGEROUS="1", SHELL_ALLOWLIST="echo; cat; tool; settings get")


def saved(artifacts):
    return list(artifacts.glob("*/*"))


@pytest.mark.parametrize("name", ["a b.bin", "it's $(x); שלום", "-rf", "con:*?.txt"])
def test_a_file_of_any_name_is_pulled_to_a_fresh_portable_path(puller, phone, artifacts, name):
    phone.write_file(f"/sdcard/{name}", BYTES)
    first, second = (puller.pull_file(remote_path=f"/sdcard/{name}") for _ in range(2))
    assert first.local_path != second.local_path
    assert (first.size, Path(first.local_path).read_bytes()) == (len(BYTES), BYTES)
    assert not set(str(Path(first.local_path).relative_to(artifacts))) & set(':*?"<>|')


@pytest.mark.parametrize("path", ["/sdcard/missing", "/data/local/tmp", "/sdcard", f"/data/data/{NOTES}/databases"])
def test_only_a_readable_file_can_be_pulled(puller, artifacts, path):
    puller.fails("REMOTE_FILE_INVALID", "pull_file", remote_path=path)
    assert saved(artifacts) == []


def test_a_file_over_the_limit_is_refused(puller, phone, artifacts):
    phone.write_file("/sdcard/big", BYTES + b"!")
    assert "MAX_PULL_BYTES" in puller.fails("PERMISSION_DENIED", "pull_file", remote_path="/sdcard/big").next_step
    assert saved(artifacts) == []


def test_a_file_of_unknown_size_is_counted_as_it_streams(puller, phone, artifacts):
    (phone.data_directory(NOTES) / "big").write_bytes(BYTES * 4)
    puller.fails("PERMISSION_DENIED", "pull_file", package=NOTES, remote_path="big")
    assert saved(artifacts) == []


def test_a_pull_that_is_cut_leaves_no_partial_file(puller, phone, artifacts):
    phone.write_file("/sdcard/a", BYTES)
    puller.list_packages()
    phone.faults.cut_output_after = len(BYTES) // 2
    puller.fails("CONNECTION_LOST", "pull_file", remote_path="/sdcard/a")
    assert saved(artifacts) == []


def test_a_debuggable_apps_private_file_is_pulled_and_an_error_is_never_its_content(puller, phone, artifacts):
    phone.install(Package("com.example.store"))
    error = puller.fails("UNSUPPORTED", "pull_file", package="com.example.store", remote_path="a")
    assert "debug build" in error.next_step
    assert "No such file" in puller.fails("REMOTE_FILE_INVALID", "pull_file", package=NOTES, remote_path="a").message
    puller.fails("APP_NOT_INSTALLED", "pull_file", package="com.example.none", remote_path="a")
    assert saved(artifacts) == []
    (phone.data_directory(NOTES) / "-a b").write_bytes(BYTES)
    assert Path(puller.pull_file(package=NOTES, remote_path="-a b").local_path).read_bytes() == BYTES


@pytest.mark.parametrize(
    ("remote", "written"),
    [
        ("/sdcard/new dir/x,1.bin", "/sdcard/new dir/x,1.bin"),
        ("/sdcard", "/sdcard/a b.bin"),
        ("/data/local/tmp/new/", "/data/local/tmp/new/a b.bin"),
    ],
)
def test_a_push_goes_to_the_file_or_into_the_directory(trusted, phone, workdir, remote, written):
    for content in (b"old", BYTES):
        (workdir / "a b.bin").write_bytes(content)
        result = trusted.push_file(local_path="a b.bin", remote_path=remote)
        assert (result.remote_path, result.size, phone.read_file(written)) == (written, len(content), content)


def test_a_refused_push_gives_the_devices_reason(trusted, phone, workdir):
    (workdir / "a").write_bytes(BYTES)
    trusted.fails("REMOTE_FILE_INVALID", "push_file", local_path="a", remote_path="/system/a")
    phone.faults.disk_full = True
    assert (
        "No space" in trusted.fails("REMOTE_FILE_INVALID", "push_file", local_path="a", remote_path="/sdcard").message
    )


def test_each_item_is_one_argument_and_nothing_is_expanded(shell, phone):
    command = ["echo", "two  words", "*", "~", "{a,b}", "#"]
    assert shell.run_shell(command=command).output == " ".join(command[1:]) + "\n"
    assert phone.commands[-1] == command


@pytest.mark.parametrize(
    "command",
    [["settings", "put", "global", "a", "1"], ["settings get"], ["echoes"], ["echo", "a;", "b"], ["echo", "`a`"]],
)
def test_a_command_outside_the_allow_list_is_not_sent(shell, phone, command):
    shell.fails("PERMISSION_DENIED", "run_shell", command=command)
    assert phone.commands == []


def test_a_failed_command_keeps_its_output(shell, phone):
    phone.write_file("/sdcard/a", b"found\n")
    error = shell.fails("ADB_COMMAND_FAILED", "run_shell", command=["cat", "/sdcard/a", "/sdcard/b"])
    assert (error.details["output"], error.details["exit_code"]) == ("found\n", 1)
    assert "No such file" in error.details["stderr"]


def test_a_command_that_reads_its_input_ends(shell):
    assert shell.run_shell(command=["cat"]).exit_code == 0


def test_a_command_that_never_ends_gives_its_output_so_far(shell, phone):
    async def tool(call):
        call.print("so far")
        await forever()

    phone.add_command("tool", tool)
    assert shell.fails("TIMEOUT", "run_shell", command=["tool"], timeout=1).details["output"] == "so far\n"


def test_endless_output_is_capped_at_a_whole_line(shell, phone):
    phone.write_file("/sdcard/a", b"123456\n" * 500_000)
    result = shell.run_shell(command=["cat", "/sdcard/a"])
    assert result.truncated
    assert len(result.output) <= 1 << 20
    assert set(result.output.splitlines()) == {"123456"}


def test_secrets_in_the_output_are_redacted(shell, phone):
    lines = ["Authorization: Bearer tok3nA", "GET https://a.example/?access_token=tok3nB", '{"password": "tok3nC"}']
    phone.add_command("tool", lambda call: call.print(*lines) or call.warn(*lines))
    result = shell.run_shell(command=["tool"])
    assert "tok3n" not in str(result)
    assert result.output.count("[REDACTED]") == 3
