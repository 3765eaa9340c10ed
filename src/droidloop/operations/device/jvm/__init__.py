"""What operations do differently for a JVM device."""
