"""Outside programs that some tests drive."""

import os
import shutil

import pytest


def need(program):
    """The program's path. Without it the test is skipped, but not where CI has installed it."""
    if path := shutil.which(program):
        return path
    give_up = pytest.fail if os.environ.get("INFILLD_TEST_ALL_PROGRAMS") else pytest.skip
    return give_up(f"{program} is not installed; .ci/run installs it")
