"""HTTP calls, from the lines that OkHttp and Ktor log."""
