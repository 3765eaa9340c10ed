"""A password such as `test` changes nothing else in a resume."""

from apks import build_apk
from rig import NOTES


def test_a_common_word_as_password_is_not_cut_out_of_other_text(project, droid, tmp_path):
    apk = build_apk(tmp_path / "app.apk")
    project.gradle(writes=project.apk_files("app/build/outputs/apk/debug", "debug", NOTES, apk))
    droid.run_app()
    droid.input_text(target="#password", text="test")
    droid.input_text(target="#email", text="test@example.com")
    result = droid.run_app(resume=True, params={"PASSWORD": "test"})
    assert any("test@example.com" in line for line in result.screen)
    assert "REDACTED" not in str(result.to_data())
