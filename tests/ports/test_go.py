from .go_library import missing_passes


def test_go_io_fs_tests_that_pass_under_wasmtime_pass_on_the_board(large, tmp_path):
    assert missing_passes("io/fs", tmp_path, large) == []
