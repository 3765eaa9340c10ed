"""android-cli: parse, dispatch, print."""
