"""What each simple command of a flow does. `table.py` lists them."""
