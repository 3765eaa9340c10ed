"""The cheapest way that we found to make a journey with each product, and to verify each of its steps.

Exploring, an agent takes one step at a time in an app that it has not seen, and can assert a label only once it has
read or typed it. Scripted, it knows every label beforehand.
"""

import json
import re
import time
from abc import ABC, abstractmethod

from benchmarks.clients import Arguments, Reply, WrongOutcome, compact
from benchmarks.device.phones import NOTES
from benchmarks.peers.products import ACTIVITY, DRIVER, DRIVER_APP, DRIVER_CONFIG, OURS, U2_MCP, Product
from benchmarks.peers.steps import CRASH_FRAME, Step

Call = tuple[str, Arguments]
_MOST_STROKES = 20


class Agent(ABC):
    def __init__(self, product: Product, pause: float) -> None:
        self.product = product
        self.pause = pause
        self.calls = self.sent = self.received = 0
        self.seconds = 0.0
        self._seen = ""

    @abstractmethod
    def explore(self, steps: list[Step]) -> None: ...

    @abstractmethod
    def follow_script(self, steps: list[Step]) -> None: ...

    def call(self, name: str, arguments: Arguments) -> Reply:
        time.sleep(self.pause)
        reply = self.product.mcp.call(name, arguments)
        self.calls += 1
        self.sent += len((name + compact(arguments)).encode())
        self.received += reply.size
        self.seconds += reply.seconds
        self._seen += reply.text
        return reply

    def can_foresee(self, step: Step) -> bool:
        return step.verb == "type" or f'"{step.shows}"' in self._seen


class Droidloop(Agent):
    def explore(self, steps: list[Step]) -> None:
        for step in steps:
            if len(calls := self._calls(step)) > 1:
                self.follow_script([step])
            else:
                self._verify(step, self.call(*calls[0]).require(ok=step.verb != "crash").text)

    def follow_script(self, steps: list[Step]) -> None:
        actions = [{"name": name, "input": input} for step in steps for name, input in self._calls(step)]
        reply = self.call("batch", {"actions": actions}).require(ok=steps[-1].verb != "crash")
        reports = re.split(r"(?m)^\d+\. ", reply.text)[1:]
        if len(reports) != len(actions):
            raise WrongOutcome(f"The batch did not report every step: {reply.text}")
        done = 0
        for step in steps:
            done += len(self._calls(step))
            self._verify(step, reports[done - 1])

    def _calls(self, step: Step) -> list[Call]:
        # Fields are named as its screen text shows them, by their hints.
        hints = {"email": "Email", "password": "Password", "note_title": "Title", "note_body": "Write something"}
        calls = {
            "launch": ("launch_app", {"package": NOTES, "stop_before_start": True}),
            "type": ("input_text", {"target": hints.get(step.target), "text": step.text}),
            "find": ("scroll", {"until": step.target}),
            "back": ("press_key", {"key": "back"}),
        }
        return [calls.get(step.verb, ("click_element", {"target": step.target}))]

    def _verify(self, step: Step, report: str) -> None:
        summary, *lines = report.splitlines()
        shown = "\n".join(line for line in lines if not line.startswith("- "))
        if step.verb == "crash":
            proven = CRASH_FRAME in report
        elif step.verb == "find":
            proven = summary.startswith("found") and f'"{step.shows}"' in summary
        elif step.verb == "type":
            # It reads the field back, and fails or adds a note unless that holds the text.
            proven = summary.startswith(f"typed {len(step.text)} characters") and "read back" not in report
        else:
            proven = f'"{step.shows}"' in shown
        if not proven:
            raise WrongOutcome(f"The reply does not prove {step}: {report}")


class Uiautomator2Mcp(Agent):
    def explore(self, steps: list[Step]) -> None:
        for step in steps:
            self._take(step, self.can_foresee(step))

    def follow_script(self, steps: list[Step]) -> None:
        """It has no batch tool."""
        for step in steps:
            self._take(step, foreseen=True)

    def _take(self, step: Step, foreseen: bool) -> None:
        if step.verb == "find":
            self._find(step.target)
            return
        self.call(*self._action(step)).require()
        if step.verb == "crash":
            self.call("get_logcat", {"tags": ["AndroidRuntime"], "level": "E", "max_lines": 40}).require(CRASH_FRAME)
        elif foreseen:
            self.call("wait_for_element", {"selector": {"text": step.shows}}).require()
        else:
            self.call("inspect_screen", {}).require(f'"{step.shows}"')

    def _action(self, step: Step) -> Call:
        calls = {
            "launch": (
                "launch_app",
                {"package": NOTES, "activity": ACTIVITY, "stop_before_start": True, "wait": False},
            ),
            "type": ("input_text", {"selector": {"resource_id": f"{NOTES}:id/{step.target}"}, "text": step.text}),
            "back": ("press_key", {"key": "back"}),
        }
        return calls.get(step.verb, ("click_element", {"selector": {"text": step.target}}))

    def _find(self, label: str) -> None:
        glance = {"selector": {"text": label}, "timeout": 0.01, "poll_interval": 0.01}
        for _ in range(_MOST_STROKES):
            # Its default stroke flings past rows.
            self.call("scroll", {"direction": "up", "amount": 0.6}).require()
            if self.call("wait_for_element", glance).ok:
                return
        raise WrongOutcome(f"{U2_MCP} did not find {label}.")


class AndroidDriver(Agent):
    def explore(self, steps: list[Step]) -> None:
        for step in steps:
            foreseen = self.can_foresee(step)
            tool, _, arguments = self._action(step)
            self.call(tool, arguments).require()
            if step.verb == "crash":
                self.call("logcat_read", {"pattern": f"Exception|at {NOTES}"}).require(CRASH_FRAME)
            elif step.verb != "find" and foreseen:
                self.call("expect_visible", {"text": step.shows}).require()
            elif step.verb != "find":
                self.call("screen", {}).require(f'"{step.shows}"')

    def follow_script(self, steps: list[Step]) -> None:
        """Its batch is a recipe in the project's file. Writing that counts as one call."""
        recipe = []
        for step in steps:
            _, verb, arguments = self._action(step)
            recipe.append({verb: arguments})
            if step.verb == "crash":
                recipe.append({"expect_log": CRASH_FRAME})
            elif step.verb != "find":
                recipe.append({"expect_visible": step.shows})
        # Its assertions poll, so a recipe can do without the pauses after a launch and a tap.
        addition = f"timing: {{cold_start_settle_s: 0, click_settle_s: 0}}\nrecipes: {compact({'go': recipe})}\n"
        (self.product.place.directory / DRIVER_CONFIG).write_text(DRIVER_APP + addition, encoding="utf-8")
        self.calls += 1
        self.sent += len(addition.encode())
        self.call("reload_config", {}).require()
        report = json.loads(self.call("run_recipe", {"name": "go"}).require().text)
        if [step["status"] for step in report["steps"]] != ["ok"] * len(recipe):
            raise WrongOutcome(f"The recipe did not pass every step: {report}")

    def _action(self, step: Step) -> tuple[str, str, Arguments]:
        """The tool, the recipe's verb for it, and their arguments."""
        calls = {
            "launch": ("launch_app", "launch", {}),
            "type": ("type_text", "type", {"id": step.target, "text": step.text}),
            "find": ("scroll_to", "scroll_to", {"text": step.target}),
            "back": ("press_key", "press", {"key": "back"}),
        }
        return calls.get(step.verb, ("tap", "tap", {"text": step.target}))


AGENTS: dict[str, type[Agent]] = {OURS: Droidloop, U2_MCP: Uiautomator2Mcp, DRIVER: AndroidDriver}
