"""What compilers write: class files, and the source maps of inlined Kotlin code."""
