"""Pure readers of what Android and its build tools write about an app: dumps, traces, mappings, databases."""
