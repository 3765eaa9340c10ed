"""JVM devices, as the product finds, starts and stops them. The device itself is in `droidloop.virtual.jvm`."""
