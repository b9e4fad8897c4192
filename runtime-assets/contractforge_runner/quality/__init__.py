"""Which rows may be written, and whether the run may go on."""
