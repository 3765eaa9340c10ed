def test_an_app_in_the_root_needs_no_settings_file(client, environ, workdir):
    (workdir / "gradlew").touch()
    (workdir / "build.gradle").write_text("apply plugin: 'com.android.application'\n")
    (workdir / "src/main").mkdir(parents=True)
    [module] = client(environ, cwd=workdir / "src").get_project_structure().modules
    assert (module.name, module.type) == (":", "android-app")
