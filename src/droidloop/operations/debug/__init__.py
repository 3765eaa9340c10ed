"""Inside the running app: mocking its HTTP calls, and watching its code."""
