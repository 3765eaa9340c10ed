"""Steps that type, press keys, or use the flow's own clipboard."""

from __future__ import annotations

from droidloop.core.errors import AndroidError, Code
from droidloop.formats.maestro import commands, random_text, values
from droidloop.formats.maestro.variables import UNDEFINED
from droidloop.formats.maestro.yaml_tree import FlowError
from droidloop.formats.screen.model import Node
from droidloop.operations.flow.engine.steps.step import Step
from droidloop.operations.input.key import PressKey
from droidloop.operations.input.text import InputText

_FOCUS_SECONDS = 2


def input_text(step: Step, options: commands.InputText) -> None:
    _type(step, options.text)


def input_letters(step: Step, options: commands.InputRandom) -> None:
    _type(step, random_text.letters(options.length))


def input_digits(step: Step, options: commands.InputRandom) -> None:
    _type(step, random_text.digits(options.length))


def input_fake(step: Step, options: commands.Options, name: str) -> None:
    _type(step, str(random_text.fake(name, [])))


def erase_text(step: Step, options: commands.EraseText) -> None:
    field, count = _focused_field(step), options.characters_to_erase
    if 0 < len(field.text) <= count:
        # Backspace would leave whatever lies to the right of the cursor.
        step.driver.act(InputText(text="", observe=False))
    elif field.text and count > 0:
        for _ in range(count - 1):
            step.driver.call(PressKey(key="del", observe=False))
        _press(step, "del")


def copy_text(step: Step, query: commands.Query) -> None:
    node = step.driver.find(query, optional=query.optional)
    step.state.scripts.copied_text = node.text or node.hint or node.description


def set_clipboard(step: Step, options: commands.SetClipboard) -> None:
    step.state.scripts.copied_text = options.text


def paste_text(step: Step, options: commands.Options) -> None:
    _type(step, step.state.scripts.copied_text or "")


def press_key(step: Step, options: commands.PressKey) -> None:
    _press(step, str(values.KEYS[values.choice(options.key, values.KEYS)]))


def back(step: Step, options: commands.Options) -> None:
    _press(step, "back")


def hide_keyboard(step: Step, options: commands.Options) -> None:
    if step.driver.view().screen.keyboard:
        _press(step, "hide_keyboard")


def _press(step: Step, key: str) -> None:
    step.driver.act(PressKey(key=key, observe=False))


def _focused_field(step: Step) -> Node:
    def focused() -> list[Node]:
        return [node for node in step.driver.view().screen.nodes if node.focused and node.editable]

    if fields := step.driver.wait(focused, min(_FOCUS_SECONDS, step.driver.timeout)):
        return fields[-1]
    raise FlowError("No text field has the focus. Put a tapOn for the field before this command.")


def _type(step: Step, text: str) -> None:
    if not text:
        return
    # Each wrong password brings an account closer to being locked.
    if _focused_field(step).password:
        if name := next(iter(step.missing), None):
            raise FlowError(f"${{{name}}} has no value. Pass it in params, or set ANDROID_MCP_SECRET_{name}.")
        if text == UNDEFINED:
            raise FlowError("The password's expression is undefined, so it was not typed.")
    try:
        step.driver.act(InputText(text=text, observe=False))
    except AndroidError as error:
        if error.code is not Code.TEXT_MISMATCH:
            raise
        # A flow may type too much on purpose, to assert that the field refuses it.
        step.warn("the field does not hold all that was typed")
