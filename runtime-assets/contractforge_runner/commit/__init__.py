"""Rows, progress and rejected rows take effect together."""
