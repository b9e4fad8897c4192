"""Runs import-linter, which has no `-m` entry point, on the layers in pyproject.toml."""

import sys

from importlinter.cli import lint_imports

sys.path.insert(0, "runtime-assets")
sys.exit(lint_imports(no_cache=True, no_logo=True))
