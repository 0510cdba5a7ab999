import pytest

from watz_sdk.cli.main import main


@pytest.fixture
def provision(capsys):
    """Runs `watz provision`, and returns its output, or with `fails` its error."""

    def run(*words, fails=False):
        status = main(["provision", *map(str, words)])
        output, error = capsys.readouterr()
        assert status == int(fails), output + error
        assert not (fails and output)
        return error if fails else output

    return run
