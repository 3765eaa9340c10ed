"""What checking and exploring share."""
