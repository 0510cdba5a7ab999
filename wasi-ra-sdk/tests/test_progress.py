import io

from watz_sdk.progress import Progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


def shown_on(stream):
    with Progress(stream) as progress:
        progress.update(0, 4, "waiting")
        progress.update(1, 4, "waiting")
        progress.note("wave \x1b2")
        progress.update(4, 4, "done " * 20)
    return stream.getvalue()


def test_a_pipe_gets_a_plain_line_for_each_change():
    assert shown_on(io.StringIO()) == "waiting\nwave \\x1b2\n" + "done " * 20 + "\n"


def test_a_terminal_gets_one_bar_that_is_drawn_again_and_fits(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "33")
    assert shown_on(Terminal()).split("\r\x1b[K")[1:] == [
        "[--------------------] waiting",
        "[#####---------------] waiting",
        "wave \\x1b2\n[#####---------------] waiting",
        "[####################] done done\n",
    ]
