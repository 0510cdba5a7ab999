"""A relay that reads and changes all between the TA and the verifier, as root on a board can."""

import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

from watz_provisioning.emulator.board import HOST_ADDRESS

_PATHS = {"/v1/attest/handshake": (0, 1), "/v1/attest/evidence": (2, 3), "/v1/time": (4, 5)}


class Relay:
    """`changes[n]` rewrites message n, and `seen[n]` lists them as they were sent.

    Messages 4 and 5 are the request for the time, and its answer.
    """

    def __init__(self, services):
        self.changes, self.seen = {}, {number: [] for number in range(6)}
        trusted = ssl.create_default_context(cafile=services.authority_file)
        self._verifier = httpx.Client(base_url=services.url, verify=trusted, trust_env=False)

        # Root could as well make the agent trust a certificate of its own.
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(services.keys.online / "https.crt", services.keys.online / "https.key")
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self._server.relay = self
        self.host = f"{HOST_ADDRESS}:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()
        self._verifier.close()

    def post(self, path, body):
        return self._verifier.post(path, content=body, timeout=60)

    def run(self, bench, documents):
        """Run an app whose requests come through here, and return its output."""
        settings = f"verifier = https://{self.host}\nauthority = /etc/watz/authority.pem\n"
        bench.board.put("/tmp/relay.conf", settings.encode())
        command = bench.install(documents).replace("watzctl", "watzctl --config /tmp/relay.conf")
        return bench.board.run("sh", "-c", command).stdout.decode()

    def passing(self, number, message):
        self.seen[number].append(message)
        return self.changes.get(number, bytes)(message)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        relay, (asked, answered) = self.server.relay, _PATHS[self.path.partition("?")[0]]
        body = relay.passing(asked, self.rfile.read(int(self.headers["Content-Length"])))
        response = relay.post(self.path, body)
        answer = relay.passing(answered, response.content) if response.is_success else b""

        self.send_response(response.status_code)
        if "Watz-Code" in response.headers:
            self.send_header("Watz-Code", response.headers["Watz-Code"])
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *_):
        pass
