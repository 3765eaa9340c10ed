"""Operations that put an app to the test by themselves."""
