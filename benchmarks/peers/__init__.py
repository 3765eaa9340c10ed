"""droidloop beside android-uiautomator2-mcp and android-driver."""
