"""From a source's rows to the contract's columns."""
