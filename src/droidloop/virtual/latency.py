"""Estimated delays of a phone on USB, in seconds. They come from others' reports; none was measured here."""

SHELL_COMMAND = 0.02
UIAUTOMATOR_DUMP = 2.2
INPUT_THROUGH_JVM = 0.5
INPUT = 0.12
SCREENCAP = 0.6
DUMPSYS_WINDOW = 0.1
DUMPSYS_ACTIVITY_TOP = 0.5
CHECKSUM = 0.1
SERVER_START = 1.5
SERVER_REQUEST = 0.015
SERVER_DUMP = 0.25
SERVER_INPUT = 0.03
SERVER_SCREENSHOT = 0.15
# A screenshot without the encoding and the transfer. This one is our own guess.
SERVER_THUMBNAIL = 0.06
