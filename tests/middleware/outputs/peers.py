"""The peers that outputs talk to: a real mosquitto, and an HTTP server that the test scripts."""

import getpass
import json
import socket
import subprocess
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from paho.mqtt import client as paho

from tests.middleware.serving import PATIENCE
from tests.support import free_port, require


class Mosquitto:
    def __init__(self, folder, *lines):
        self.port = free_port()
        self.url = f"mqtt://127.0.0.1:{self.port}"
        self._file = folder / "mosquitto.conf"
        usual = [f"listener {self.port} 127.0.0.1", f"user {getpass.getuser()}"]
        self._file.write_text("\n".join([*usual, *(lines or ["allow_anonymous true"]), ""]))

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        self._process = subprocess.Popen([require("mosquitto"), "-c", self._file], stderr=subprocess.DEVNULL)
        while self._process.poll() is None:
            try:
                return socket.create_connection(("127.0.0.1", self.port)).close()
            except OSError:
                time.sleep(0.01)
        raise AssertionError("mosquitto did not start")

    def kill(self):
        self._process.kill()
        self._process.wait()

    def stop(self):
        self._process.terminate()
        self._process.wait()

    @contextmanager
    def subscriber(self, topic="#", login=None, lasting_id=""):
        """Yields a growing list of messages. With `lasting_id`, the broker keeps them while it is away."""
        messages, subscribed = [], threading.Event()
        client = paho.Client(paho.CallbackAPIVersion.VERSION2, lasting_id, clean_session=not lasting_id)
        client.reconnect_delay_set(1, 1)
        client.on_connect = lambda *_: client.subscribe(topic, qos=1)
        client.on_subscribe = lambda *_: subscribed.set()
        client.on_message = lambda _, __, message: messages.append(message)
        if login:
            client.username_pw_set(*login)
        client.connect("127.0.0.1", self.port)
        client.loop_start()
        try:
            assert subscribed.wait(PATIENCE)
            yield messages
        finally:
            client.disconnect()


def payloads(messages, ending):
    return [message.payload.decode() for message in list(messages) if message.topic.endswith(ending)]


@dataclass
class Request:
    path: str
    headers: dict
    body: object


@contextmanager
def http_peer(answer=lambda request: (204, None), port=0):
    """`answer` gives (status, JSON body[, headers]), or None to hang up. Yields the URL and the requests."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append(request := Request(self.path, dict(self.headers), body))
            if (given := answer(request)) is None:
                self.close_connection = True
                return
            status, content, headers = (*given, {})[:3]
            data = b"" if content is None else json.dumps(content).encode()
            self.send_response(status)
            for name, value in {"Content-Length": len(data), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()
