"""A small JDWP client, and what it does inside a debuggable app: watching code, mocking HTTP and swapping classes."""
