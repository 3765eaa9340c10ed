"""Which nodes the helper reads and what that costs, on Android's framework code."""

import re

import pytest


@pytest.fixture
def peer(jvm):
    return jvm.greeted()


def rest(peer):
    peer.ask("dump", quiet_ms=300, timeout_ms=5000)


def test_a_view_under_the_keyboard_is_kept_although_android_calls_it_invisible(jvm, peer):
    jvm.control("fault KEYBOARD_UP")
    screen = peer.screen()
    bounds = {node.text: node.bounds for node in screen.nodes}
    assert bounds["Dialog"] == (0, 440, 400, 480)
    assert "Hidden" not in bounds
    assert screen.keyboard.bounds == (0, 380, 400, 900)


def test_a_node_keeps_its_identity_through_focus_and_typing(peer):
    nodes = peer.screen().nodes
    assert len({node.identity for node in nodes}) == len(nodes)
    [name] = [node.identity for node in nodes if node.hint == "Name"]
    assert peer.ask("perform", node=name, action="focus") == {"done": True}
    peer.ask("set_text", text="Ada")
    assert peer.ask("get_text")["node"] == name
    assert [node.identity for node in peer.screen().nodes if node.text == "Ada"] == [name]


def test_a_tree_that_the_host_has_is_not_sent_again(peer):
    rest(peer)
    digest = peer.ask("dump")["digest"]
    assert peer.ask("dump", known=digest)["xml"] == ""
    peer.tap("Press")
    assert "tapped" in peer.ask("dump", known=digest)["xml"]


def test_one_child_that_throws_costs_only_itself(jvm, peer):
    whole = [node.identity for node in peer.screen().nodes if node.text != "Drawn"]
    jvm.control("fault CHILD_THROWS")
    assert [node.identity for node in peer.screen().nodes] == whole


def test_web_nodes_hidden_inputs_and_labels_are_in_the_dump(jvm, peer):
    jvm.control("show-extras")
    rest(peer)
    nodes = peer.screen().nodes
    by_label = {node.text or node.hint: node for node in nodes}
    assert by_label["In the page"].bounds == (0, 0, 400, 40)
    assert "Far below" not in by_label
    assert by_label["Transparent"].is_hidden_input
    caption = by_label["Caption"]
    assert (caption.heading, caption.tooltip, caption.pane_title) == (True, "Tip", "Pane")
    assert nodes[-1].labeled_by == caption.identity


def test_beside_another_service_it_does_not_ask_for_the_prefetch_that_could_crash_the_app(jvm, peer):
    alone = len(peer.screen().nodes)
    jvm.control("fault TALKBACK")
    assert len(peer.screen().nodes) == alone
    assert "uninterruptible beside" not in jvm.logcat


@pytest.mark.parametrize("rows", [10, 20, 40])
def test_a_read_of_200_nodes_takes_at_most_50_round_trips(jvm, peer, rows):
    """With -s this prints the count for u2.jar's dump too, which depends on a race and so is not asserted."""

    def trips():
        jvm.control("count-trips")
        assert len(peer.screen().nodes) > 200
        jvm.control("count-trips")
        return int(re.findall(r"rig: trips (\d+)", jvm.logcat)[-1])

    def trips_of_the_jar():
        jvm.control("fault WINDOW_LIST_THROWS_ONCE")
        return trips()

    jvm.control(f"show-rows {rows}")
    rest(peer)
    ours = trips()
    print(f"{rows} rows: {ours} round trips; u2.jar: {sorted(trips_of_the_jar() for _ in range(7))}")
    assert ours <= 50
