"""Loopback ports for servers that must be told theirs before they start."""

import socket


def free_port(wanted: int = 0) -> int:
    """`wanted` if it is free, or else another.

    The port is left in TIME_WAIT. For a minute the kernel then offers it to no one else, while a
    server that sets SO_REUSEADDR, as all of ours do, can bind it.
    """
    try:
        listener = socket.create_server(("127.0.0.1", wanted))
    except OSError:
        listener = socket.create_server(("127.0.0.1", 0))
    with listener, socket.create_connection(listener.getsockname()):
        listener.accept()[0].close()
        return int(listener.getsockname()[1])
