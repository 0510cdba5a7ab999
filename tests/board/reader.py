"""Receives what an app publishes."""

import base64
import queue
import threading

import jwt
import paho.mqtt.client as mqtt

from watz_sdk.cli.main import main


class Reader:
    """A customer's system, with what `watz reader add` gave it."""

    def __init__(self, fleet, app, folder):
        assert main(["reader", "add", app, str(folder)]) == 0
        with fleet.services.client() as operator:
            self._key = jwt.PyJWK(operator.call("GET", "/.well-known/jwks.json")["keys"][0])
        self._messages, subscribed = queue.Queue(), threading.Event()
        self.client = client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2)
        client.tls_set(*(str(folder / name) for name in ("broker.crt", "reader.crt", "reader.key")))
        # It asks for everything, and must get only its own.
        client.on_connect = lambda *_: client.subscribe("#", qos=1)
        client.on_subscribe = lambda *_: subscribed.set()
        client.on_message = lambda _, __, message: self._messages.put(message)
        client.connect("127.0.0.1", fleet.services.broker_port)
        client.loop_start()
        assert subscribed.wait(60)

    def take(self, count):
        tokens = [self._messages.get(timeout=120).payload for _ in range(count)]
        messages = [jwt.decode(token, self._key, ["ES256"]) for token in tokens]
        return [m | {"data": base64.b64decode(m["data"]).decode()} for m in messages]

    def readings(self, count):
        return [message["data"] for message in self.take(count)]
