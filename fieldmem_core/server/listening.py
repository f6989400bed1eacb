"""The socket that a web server listens on."""

import socket

from fieldmem_core import FieldMemError

LOOPBACK = "127.0.0.1"


def listen(host: str, port: int) -> socket.socket:
    """Connections wait on it from now on, so its address can be printed before any worker is up."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listening = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:  # TypeError: a host's name that cannot be encoded
        raise FieldMemError(
            f"Cannot listen on port {port} of {host}: {error}. "
            "If the port is taken, choose another with --port; 0 takes any free one."
        ) from error
    # Or an answer's body may wait 40 ms for its headers to be acknowledged. Connections inherit it.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening


def address_of(listening: socket.socket) -> str:
    """With the port that the system chose, if 0 was asked for."""
    host, port = listening.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
