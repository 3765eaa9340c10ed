"""Reading the screen and acting on it, through the helper or plain ADB."""
