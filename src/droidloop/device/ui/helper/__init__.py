"""The host's side of the on-device helper, which docs/helper.md describes."""
