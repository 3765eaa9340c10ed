"""What operations are built on: the call's context, actions, and the reporting of their consequences."""
