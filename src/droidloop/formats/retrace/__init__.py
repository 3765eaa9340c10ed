"""Undoing obfuscation with R8 and ProGuard mappings."""
