"""The pytest plugin. Every pytest run loads `hooks`, so that module imports nothing but pytest until it is used."""
