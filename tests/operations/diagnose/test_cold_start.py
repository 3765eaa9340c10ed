import pytest
from rig import NOTES

from droidloop.core.errors import Code
from droidloop.virtual.shell.call import command


def script_launches(phone, *answers):
    """Have `am start` print these in turn."""
    pending = list(answers)

    async def am(call):
        if call.argv[1] == "start":
            call.print(pending.pop(0))
            call.streams = call.streams._replace(stdout=lambda data: None)
        return await call.run(command["am"])

    phone.add_command("am", am)


def launch(state="COLD", time=400, status="ok", activity=f"{NOTES}/.MainActivity"):
    return f"Status: {status}\nLaunchState: {state}\nActivity: {activity}\nTotalTime: {time}\nComplete"


@pytest.mark.parametrize("api", [26, 34])
def test_each_run_starts_a_new_process(attach, client, device_environ, api):
    phone = attach(api=api)
    result = client(device_environ, DEFAULT_SERIAL=phone.serial).measure_cold_start(package=NOTES, runs=2)
    assert (len(result.times_ms), result.discarded, result.activity) == (2, [], f"{NOTES}/.MainActivity")
    assert [argv[1] for argv in phone.commands if argv[0] == "am"] == ["force-stop", "start"] * 2


def test_only_cold_starts_of_the_app_count(droid, phone):
    others = launch("WARM", 90), launch(status="timeout"), launch(activity="other.app/.Main")
    script_launches(phone, launch(time=500), *others, launch(time=300), launch(time=900))
    result = droid.measure_cold_start(package=NOTES, runs=6)
    assert (result.times_ms, result.median_ms, result.min_ms, result.max_ms) == ([500, 300, 900], 500, 300, 900)
    assert [reason[:5] for reason in result.discarded] == ["run 2", "run 3", "run 4"]


def test_no_cold_start_is_a_failure(droid, phone):
    script_launches(phone, launch("UNKNOWN (0)", 0))
    assert "median_ms" not in droid.fails(Code.LAUNCH_FAILED, "measure_cold_start", package=NOTES, runs=1).details


def test_a_start_that_crashes_is_not_a_measurement(droid, phone):
    phone.faults.crash_at_launch = True
    error = droid.fails(Code.APP_CRASHED, "measure_cold_start", package=NOTES)
    assert "median_ms" not in error.details
    assert error.result.events[0].crash.root_cause.message == "Database is not ready"
