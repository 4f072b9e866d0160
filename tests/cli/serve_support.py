"""Starts the server on loopback, and sends it requests."""

import http.client
import json
import os
import signal
import socket
import subprocess
import time
from contextlib import closing

from support import P, Q, command, unrelated

REQUEST_BODY = {"question": Q, "context": P}
# Several minutes of reading.
HUGE_BODY = {
    "questions": [f"{Q} {n}" for n in range(500)],
    "context": "\n\n".join(unrelated(9000)),
    "passages": 0,
}


def encode_post(body):
    text = json.dumps(body)
    head = f"POST /v1/answer HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(text)}"
    return f"{head}\r\n\r\n{text}".encode()


def read_status(connection):
    with connection.makefile() as reply:
        return int(reply.readline().split()[1])


class Server:
    def __init__(self, *options, preexec_fn=None, **environment):
        self.process = subprocess.Popen(
            command("serve", "--port", 0, *options),
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=preexec_fn,
            env=os.environ | environment,
        )
        self.url = self.process.stderr.readline().split()[-1]
        self.port = int(self.url.rsplit(":", 1)[1].strip("/"))

    def send(self, method, path, body=None, **headers):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=300)) as connection:
            content = json.dumps(body) if isinstance(body, dict | list) else body
            connection.request(
                method, path, content, {k.replace("_", "-"): v for k, v in headers.items()}
            )
            reply = connection.getresponse()
            text = reply.read().decode()
        is_json = reply.headers["Content-Type"] == "application/json"
        return reply.status, json.loads(text) if is_json else text, reply.headers

    def post(self, body, status=200, path="/v1/answer", **headers):
        actual_status, reply, _ = self.send("POST", path, body, **headers)
        assert actual_status == status, reply
        return reply if status == 200 else reply["error"]

    def open_burst(self, stack, requests):
        """Connections that the server finds all at once, each with its request already sent."""
        self.send("GET", "/health")
        self.process.send_signal(signal.SIGSTOP)
        address = ("127.0.0.1", self.port)
        connections = [stack.enter_context(socket.create_connection(address)) for _ in requests]
        for connection, request in zip(connections, requests, strict=True):
            connection.sendall(request)
        self.process.send_signal(signal.SIGCONT)
        return connections

    def wait_until_queued(self, count):
        deadline = time.monotonic() + 60
        while f"quoth_waiting_requests {count}\n" not in self.send("GET", "/metrics")[1]:
            assert time.monotonic() < deadline
            time.sleep(0.01)

    def close(self):
        self.process.kill()
        self.process.communicate()
