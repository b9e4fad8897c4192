"""State that version 0.1.0 wrote, and the script that has it do so."""
