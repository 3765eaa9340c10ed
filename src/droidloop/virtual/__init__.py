"""A virtual Android device that speaks adbd's protocol. It shares no code with the rest of droidloop."""
