"""A network that lets nothing out but CONNECT to port 443, through Squid, with a password.

Only root can listen on port 443. So Squid passes what it allows to a parent proxy of ours, which
stands for the internet and knows where each HOST:443 really is.
"""

import contextlib
import os
import select
import shutil
import socket
import socketserver
import subprocess
import threading

from watz_provisioning.emulator.board import HOST_ADDRESS
from watz_provisioning.ports import free_port
from watz_provisioning.processes import Daemon
from watz_provisioning.service_folder import ServiceFolder

from .harness import unique

# Seen from a board these are its own loopback, so only the proxy can lead to the servers.
VERIFIER, BROKER = "localhost:443", "127.0.0.1:443"
USER, PASSWORD = "line-4", "p@ss:w/rd #1%41"

_SETTINGS = """\
http_port 127.0.0.1:{port}
auth_param basic program /usr/lib/squid/basic_ncsa_auth passwords
auth_param basic children 1
acl known proxy_auth REQUIRED
acl port_443 port 443
http_access deny !CONNECT
http_access deny !port_443
http_access allow known
http_access deny all
cache_peer 127.0.0.1 parent {parent} 0 no-query no-digest no-netdb-exchange connect-fail-limit=9999
never_direct allow all
dns_nameservers 127.0.0.1
udp_incoming_address 127.0.0.1
visible_hostname localhost
pinger_enable off
cache deny all
cache_mem 0
max_filedescriptors 256
pid_filename none
netdb_filename none
cache_log cache.log
access_log stdio:access.log
shutdown_lifetime 0 seconds
"""


class _Tunnel(socketserver.StreamRequestHandler):
    rbufsize, disable_nagle_algorithm = 0, True

    def handle(self):
        network, request = self.server.network, self.rfile.readline().decode().split()
        while self.rfile.readline().strip():
            pass
        if not request:  # Squid is looking whether its parent is up
            return
        with contextlib.suppress(OSError):
            network.is_up.wait()
            with socket.create_connection(("127.0.0.1", network.ports[request[1]])) as server:
                server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self.wfile.write(b"HTTP/1.1 200 Connected\r\n\r\n")
                other = {server: self.connection, self.connection: server}
                while True:
                    source = select.select(other, [], [])[0][0]
                    if not (data := source.recv(65536)):
                        return
                    network.bytes_passed += len(data)
                    other[source].sendall(data)


class FactoryNetwork:
    def __init__(self, folder, services, stack):
        self.ports = {VERIFIER: services.port, BROKER: services.broker_port}
        self.bytes_passed, self.is_up = 0, threading.Event()
        self.is_up.set()
        self.access_log = folder / "files" / "access.log"

        internet = socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Tunnel)
        internet.network, internet.daemon_threads = self, True
        stack.enter_context(internet)
        threading.Thread(target=internet.serve_forever, args=(0.01,)).start()
        stack.callback(internet.shutdown)

        self.port = free_port()
        squid = Daemon("squid", folder)
        stack.callback(squid.stop)
        hashed = subprocess.check_output(["openssl", "passwd", "-6", PASSWORD], text=True)
        settings = _SETTINGS.format(port=self.port, parent=internet.server_address[1])
        program = shutil.which("squid", path=f"{os.defpath}:/usr/sbin")
        with ServiceFolder(folder / "files", "proxy") as files:
            files.write("passwords", f"{USER}:{hashed}".encode())
            files.write("squid.conf", settings.encode())
            # Its shared memory goes by this name, which another run must not have.
            name = unique("watz").replace("-", "")
            options = files.process_options | {"cwd": files.path}
            squid.start([program, "-N", "-d1", "-n", name, "-f", "squid.conf"], **options)
        squid.wait_until(lambda: b"Accepting HTTP" in squid.log_file.read_bytes())

    def board_settings(self, password=PASSWORD):
        return (
            f"verifier = https://{VERIFIER}\nproxy = http://{HOST_ADDRESS}:{self.port}\n"
            f"proxy_user = {USER}\nproxy_password = {password}\n"
        )
