"""Pure parsers and models for logs, crashes and HTTP traffic."""
