"""What the helper makes of the views that a keyboard covers, on Android's framework code."""


def test_a_view_under_the_keyboard_is_kept_although_android_calls_it_invisible(jvm):
    peer = jvm.greeted()
    jvm.control("fault KEYBOARD_UP")
    bounds = {node.text: node.bounds for node in peer.screen().nodes}
    assert bounds["Dialog"] == (0, 440, 400, 480)
    assert "Hidden" not in bounds
