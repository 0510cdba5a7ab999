"""The network between a board and its broker."""

import contextlib
import socket
import threading


class Link:
    """Passes TCP connections on to a loopback port. While it is cut, new ones wait."""

    def __init__(self, target=None):
        self.target, self.bytes_down = target, 0
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._is_up, self._sockets = threading.Event(), []
        self._is_up.set()
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        self._is_up.clear()
        while self._sockets:
            _shut(self._sockets.pop())

    def mend(self):
        self._is_up.set()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        _shut(self._listener)
        self._listener.close()
        self.target = None
        self.cut()
        self.mend()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                board, _ = self._listener.accept()
                threading.Thread(target=self._serve, args=(board,), daemon=True).start()

    def _serve(self, board):
        self._is_up.wait()
        self._sockets.append(board)
        if self.target is None:
            board.close()
            return
        address = "127.0.0.1", self.target
        with board, contextlib.suppress(OSError), socket.create_connection(address) as broker:
            upwards = threading.Thread(target=self._copy, args=(board, broker, False), daemon=True)
            upwards.start()
            self._copy(broker, board, True)
            upwards.join()

    def _copy(self, source, sink, is_down):
        with contextlib.suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(65536):
                self.bytes_down += len(data) * is_down
                sink.sendall(data)
        _shut(sink)


def _shut(connection):
    with contextlib.suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
