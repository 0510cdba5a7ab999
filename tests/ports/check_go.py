"""`make test-slow` names this file. Plain pytest passes it by, as it takes many minutes."""

from .go_library import missing_passes


def test_go_os_tests_that_pass_under_wasmtime_pass_on_the_board(large, tmp_path):
    assert missing_passes(large, "os", tmp_path) == []


def test_go_time_tests_that_pass_under_wasmtime_pass_on_the_board(large, tmp_path):
    # Some race two timers, and a busy host can make them lose.
    assert missing_passes(large, "time", tmp_path, attempts=3) == []
