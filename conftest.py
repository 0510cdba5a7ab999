"""Keeps tests that share servers or boards in one of the processes that `make test` runs."""

import pytest

SHARING = ("tests/board", "tests/ports", "cloud-verifier/tests")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        file = item.nodeid.partition("::")[0]
        group = next((folder for folder in SHARING if file.startswith(f"{folder}/")), file)
        item.add_marker(pytest.mark.xdist_group(group))
