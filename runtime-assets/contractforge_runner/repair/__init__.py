"""What keeps a table right over the years: changes of its contract, and repairs."""
