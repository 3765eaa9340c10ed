"""From a name and arguments to a result: validate, permit, run and render."""
