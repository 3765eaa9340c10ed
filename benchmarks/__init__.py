"""Measures droidloop against its budgets. docs/performance.md gives the method."""
