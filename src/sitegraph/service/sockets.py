"""The socket on which a server or a worker listens."""

import os
import socket

from sitegraph.errors import SitegraphError


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = os.strerror(error.errno).lower() if error.errno and error.errno > 0 else "no such address"
        raise SitegraphError(f"Cannot listen on {host}:{port}: {cause}. Choose another --port or --host.") from error
    # asyncio sets this only on sockets that it made. Without it, a reply's body waits for its header's receipt.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(host: str, listener: socket.socket) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
