"""Slow, stalled and disconnected clients, and model files that change under the server."""

import json
import resource
import select
import shutil
import signal
import socket
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from serve_support import HUGE_BODY, REQUEST_BODY, encode_post, read_status
from support import ROOT, TRANSFORMERS, P, unrelated

PARTIAL_HEADER = b"POST /v1/answer HTTP/1.1\r\nHost: localhost\r\nX-Slow: "
LARGE_BODY = REQUEST_BODY | {"context": " " * 100_000 + P}
WORD_MODEL = next(ROOT.glob("models/*/lexicon.safetensors")).parent


def send_bytes(server, data):
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    connection.sendall(data)
    return connection


def trickle_until(connections, is_done):
    """Sends a byte on each connection twice a second, for at most a minute."""
    for _ in range(120):
        if is_done():
            return
        for connection in connections:
            with suppress(OSError):
                connection.send(b"a")
        time.sleep(0.5)
    pytest.fail("the condition did not become true")


def is_readable(connection):
    poller = select.poll()
    poller.register(connection, select.POLLIN)
    return bool(poller.poll(0))


@pytest.mark.parametrize(
    "prefix", [PARTIAL_HEADER, encode_post(LARGE_BODY)[:200]], ids=["header", "body"]
)
def test_trickled_request_gets_408_and_is_closed(start_server, prefix):
    with send_bytes(start_server("--timeout", 1), prefix) as connection:
        trickle_until([connection], lambda: is_readable(connection))
        with connection.makefile() as stream:
            response = stream.read()
    assert response.startswith("HTTP/1.1 408")
    assert response.count("HTTP/1.1") == 1


def test_upload_may_pause_until_the_timeout(start_server):
    request = encode_post(REQUEST_BODY)
    with (
        send_bytes(start_server("--timeout", 120), request[:-1]) as resumed,
        send_bytes(start_server("--timeout", 6), request[:-1]) as abandoned,
    ):
        assert read_status(abandoned) == 408
        resumed.sendall(request[-1:])
        assert read_status(resumed) == 200


def test_slow_clients_do_not_block_sigterm(start_server):
    server = start_server("--timeout", 600)
    with (
        send_bytes(server, PARTIAL_HEADER) as header,
        send_bytes(server, encode_post(LARGE_BODY)[:200]) as body,
        send_bytes(server, b""),
    ):
        server.post(REQUEST_BODY)
        server.process.send_signal(signal.SIGTERM)
        trickle_until([header, body], lambda: server.process.poll() is not None)
    assert server.process.returncode == 0


@pytest.mark.parametrize(("descriptor_limit", "client_count"), [(4096, 1030), (128, 200)])
def test_slow_clients_past_the_connection_limit_are_evicted(
    start_server, descriptor_limit, client_count
):
    _, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard_limit, hard_limit))
    limits = (descriptor_limit, hard_limit)
    server = start_server(
        "--timeout", 600, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    )
    request = encode_post(LARGE_BODY)
    with ExitStack() as stack:
        upload = stack.enter_context(send_bytes(server, request[:-1]))
        slow = [
            stack.enter_context(send_bytes(server, PARTIAL_HEADER)) for _ in range(client_count)
        ]
        newcomer = stack.enter_context(send_bytes(server, encode_post(REQUEST_BODY)))
        trickle_until(slow, lambda: is_readable(newcomer))
        assert read_status(newcomer) == 200
        # It is the oldest connection, but not the slowest.
        upload.sendall(request[-1:])
        assert read_status(upload) == 200


def test_disconnecting_cancels_queued_and_running_work(start_server):
    server = start_server("--timeout", 3600)
    with ExitStack() as stack:
        for _ in range(3):
            stack.enter_context(send_bytes(server, encode_post(HUGE_BODY)))
        server.wait_until_queued(1)
    # This needs one of the two workers that those requests occupied.
    with send_bytes(server, encode_post(LARGE_BODY)) as connection:
        assert read_status(connection) == 200
    server.process.send_signal(signal.SIGTERM)
    assert server.process.wait(60) == 0


def test_half_closed_client_receives_its_response(start_server):
    body = REQUEST_BODY | {"context": "\n\n".join([*unrelated(2000), P]), "passages": 0}
    with send_bytes(start_server("--timeout", 600), encode_post(body)) as connection:
        connection.shutdown(socket.SHUT_WR)
        with connection.makefile() as stream:
            head, content = stream.read().split("\n\n")
    assert head.startswith("HTTP/1.1 200")
    assert json.loads(content)["answer"] == "Mira Okafor"


def test_pipelined_requests_are_all_answered(start_server):
    with send_bytes(start_server(), encode_post(REQUEST_BODY) * 3) as connection:
        connection.shutdown(socket.SHUT_WR)
        with connection.makefile() as stream:
            assert stream.read().count("HTTP/1.1 200") == 3


@pytest.mark.parametrize("model", [ROOT / "models" / "default", WORD_MODEL, TRANSFORMERS / "bert"])
def test_overwriting_a_served_model_changes_no_result(start_server, model):
    shutil.copytree(model, "model")
    expected = start_server("--model", model).post(REQUEST_BODY)
    server = start_server("--model", "model")
    for content in (b"", b"x" * 100_000):
        for file in Path("model").iterdir():
            file.write_bytes(content)
        assert server.post(REQUEST_BODY) == expected
