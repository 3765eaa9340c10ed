"""The JVM device: real apps on Android's framework code, run by Robolectric."""
