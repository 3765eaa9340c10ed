"""What every layer shares: errors, results, settings, deadlines, secrets, files and processes."""
