"""An OpenID provider on loopback, which checks what a real one does and can be told to lie."""

import base64
import hashlib
import json
import secrets
import ssl
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa

from watz_provisioning.fleet_keys import FleetKeys

CLIENT, SECRET = "watz-test", "client-secret-of-the-test"


def challenge_of(verifier):
    digest = hashlib.sha256(verifier.encode()).digest()
    return base64.urlsafe_b64encode(digest).rstrip(b"=").decode()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(200, self.server.documents[self.path])

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        request, token = self.server.codes.pop(form["code"], ({}, None))
        basic = base64.b64encode(f"{CLIENT}:{SECRET}".encode()).decode()
        if (
            self.headers["Authorization"] == f"Basic {basic}"
            and request.get("code_challenge") == challenge_of(form["code_verifier"])
            and request["redirect_uri"] == form["redirect_uri"]
        ):
            self.answer(200, {"id_token": token})
        else:
            self.answer(400, {"error": "invalid_grant"})

    def answer(self, status, document):
        body = json.dumps(document).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Provider(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        keys = FleetKeys(folder)
        keys.create_missing(["127.0.0.1"])
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(keys.online / "https.crt", keys.online / "https.key")
        self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.issuer = f"https://127.0.0.1:{self.server_port}"
        self.key, self.codes = rsa.generate_private_key(65537, 2048), {}
        public = jwt.algorithms.RSAAlgorithm.to_jwk(self.key.public_key(), as_dict=True)
        self.documents = {
            "/keys": {"keys": [public | {"kid": "one"}]},
            "/.well-known/openid-configuration": {
                "issuer": self.issuer,
                "authorization_endpoint": f"{self.issuer}/authorize",
                "token_endpoint": f"{self.issuer}/token",
                "jwks_uri": f"{self.issuer}/keys",
            },
        }
        (folder / "secret").write_text(SECRET)
        self.variables = {
            "WATZ_OIDC_ISSUER": self.issuer,
            "WATZ_OIDC_CLIENT_ID": CLIENT,
            "WATZ_OIDC_CLIENT_SECRET_FILE": str(folder / "secret"),
            "WATZ_OIDC_CA": str(keys.authority_file),
            "no_proxy": "127.0.0.1",
        }
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def authorize(self, request, email, signer=None, algorithm="RS256", **lies):
        """What happens in the browser. Return the code."""
        now, code = int(time.time()), secrets.token_urlsafe()
        claims = {"iss": self.issuer, "aud": CLIENT, "sub": email, "iat": now, "exp": now + 600}
        claims |= {"nonce": request["nonce"], "email": email, "email_verified": True} | lies
        key = None if algorithm == "none" else signer or self.key
        self.codes[code] = request, jwt.encode(claims, key, algorithm, headers={"kid": "one"})
        return code

    def authorization(self, email, **lies):
        """The body with which a client ends a sign-in."""
        verifier, redirect_uri = secrets.token_urlsafe(32), "http://127.0.0.1:1/"
        request = dict.fromkeys(("nonce", "code_challenge"), challenge_of(verifier))
        code = self.authorize(request | {"redirect_uri": redirect_uri}, email, **lies)
        return {"code": code, "code_verifier": verifier, "redirect_uri": redirect_uri}
