"""The server, on loopback, as clients use and misuse it."""

import select
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from huggingface_hub import InferenceClient

from sample_documents import column, write_pdf
from serve_support import HUGE_BODY, REQUEST_BODY, Server, encode_post, read_status
from support import P, Q, ask, refusal, run, unrelated


@pytest.fixture(scope="module")
def server():
    with closing(Server()) as started:
        yield started


def test_huggingface_client_works_with_only_the_url(server, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    client = InferenceClient(server.url, token="hf_saved")
    best = client.question_answering(Q, "🚀 Go. " + P)
    assert (best.answer, best.start, best.end) == ("Mira Okafor", 6, 17)
    answers = client.question_answering(
        Q, P, top_k=3, max_answer_len=1, handle_impossible_answer=True
    )
    assert len(answers) == 3
    assert all(" " not in one.answer for one in answers)


def remove_passages(result):
    """HTTP gives these fields only on request."""
    fields = {
        key: value for key, value in result.items() if key not in ("passage", "passage_byte_start")
    }
    if "candidates" in fields:
        fields["candidates"] = list(map(remove_passages, fields["candidates"]))
    return fields


def test_results_match_cli_with_and_without_batching(server):
    expected = remove_passages(ask(Q, "--context", P, "--top-k", 3))
    assert server.post(REQUEST_BODY | {"top_k": 3}) == expected
    assert server.post(REQUEST_BODY | {"top_k": 3.0}) == expected
    questions = [Q, " ", {"question": Q, "contexts": [{"text": P, "source": "a.txt"}]}]
    first, bad, named = server.post({"questions": questions, "context": P, "top_k": 3})["results"]
    assert (first, named["source"]) == (expected, "a.txt")
    assert "empty" in bad["error"]
    bodies = [
        REQUEST_BODY | {"top_k": 1 + n % 3, "context": f"{filler} {P}"}
        for n, filler in enumerate(unrelated(64))
    ]
    with ThreadPoolExecutor(32) as clients:
        assert list(clients.map(server.post, bodies)) == [server.post(body) for body in bodies]


def test_nul_in_a_context_is_white_space(server):
    expected = server.post({"question": Q, "context": f"  {P}"})
    assert expected["start"] == 2
    assert server.post({"question": Q, "context": f"  {P}".replace(" ", "\0")}) == expected


def test_served_index_answers_requests_without_context(start_server):
    Path("a.txt").write_text(P)
    run("index", "a.txt", "--index", "i.db")
    assert start_server("--index", "i.db").post({"question": Q}) == remove_passages(
        ask(Q, "--index", "i.db")
    )


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/v1/answer", "{", 400, "JSON"),
        ("/v1/answer", b'{"question": "\xff"}', 400, "JSON"),
        ("/v1/answer", "[" * 1000, 400, "nested"),
        ("/v1/answer", [], 400, "object"),
        ("/v1/answer", {"question": Q}, 400, "context"),
        ("/v1/answer", REQUEST_BODY | {"question": ""}, 400, "empty"),
        ("/v1/answer", REQUEST_BODY | {"context": 7}, 400, "string"),
        ("/v1/answer", REQUEST_BODY | {"top_k": 0}, 400, "top_k"),
        ("/v1/answer", REQUEST_BODY | {"top_k": 2**32 + 1}, 400, "too large"),
        ("/v1/answer", REQUEST_BODY | {"top_k": 2.5}, 400, "integer"),
        ("/v1/answer", REQUEST_BODY | {"top_k": "3"}, 400, "integer"),
        ("/v1/answer", REQUEST_BODY | {"model": "default"}, 400, "model"),
        ("/v1/answer", {"question": Q, "contexts": [{"text": P, "path": "a"}]}, 400, "path"),
        ("/v1/answer", {"questions": [Q] * 2001, "context": P}, 413, "fewer"),
        ("/", {"inputs": REQUEST_BODY | {"context": ""}}, 400, "empty"),
        (
            "/",
            {"inputs": REQUEST_BODY, "parameters": {"max_seq_len": 5, "doc_stride": 4}},
            400,
            "doc_stride",
        ),
        ("/v1/extract", b"%PDF-1.4", 422, "damaged"),
        ("/health", {}, 405, "GET"),
        ("/../README.md", {}, 404, "no such path"),
    ],
)
def test_errors_are_json_with_expected_status(server, path, body, status, cause):
    assert cause in server.post(body, status, path)


def test_oversized_body_is_rejected_before_upload(server):
    assert "16 MB" in server.post(None, 413, Content_Length=str(17 << 20))


def test_body_is_parsed_as_json_regardless_of_content_type(server):
    body = REQUEST_BODY | {"context": " " * 20_000 + P}
    assert (
        server.post(body, Content_Type="application/x-www-form-urlencoded")["answer"]
        == "Mira Okafor"
    )


def test_extract_returns_page_landmarks(server):
    write_pdf("a.pdf", [column(50, 50, "One."), column(50, 50, P)])
    read = server.post(Path("a.pdf").read_bytes(), path="/v1/extract")
    assert (read["text"], read["landmarks"][-1]) == (f"One.\n\n{P}", [6, 0, 2])


def test_foreign_host_and_origin_are_rejected(server):
    assert "Host" in server.post(REQUEST_BODY, 403, Host="rebound.example")
    assert "Host" in server.post(REQUEST_BODY, 403, Host="127.0.0.1.example")
    assert "origin" in server.post(REQUEST_BODY, 403, Origin="http://other.example")
    server.post(REQUEST_BODY, Host="localhost:1", Origin="http://localhost:1")
    for method in ("GET", "OPTIONS"):
        assert "access-control" not in str(server.send(method, "/")[2]).lower()


def test_api_key_is_required_off_loopback_and_verified(start_server):
    assert "QUOTH_API_KEY" in refusal("serve", "--host", "192.0.2.1", status=2)
    protected_server = start_server(QUOTH_API_KEY="sesame")
    for authorization in ("", "Bearer ", "Bearer sesam", "Bearer sesamesesame", "sesame"):
        protected_server.post(REQUEST_BODY, 401, Authorization=authorization)
    protected_server.post(REQUEST_BODY, Authorization="Bearer sesame")
    assert [protected_server.send("GET", path)[0] for path in ("/metrics", "/health", "/")] == [
        401,
        200,
        200,
    ]


def test_port_in_use_is_an_error(server):
    assert "--port" in refusal("serve", "--port", server.port)


def test_openapi_matches_routes_and_metrics_omit_request_text(server):
    document = server.send("GET", "/openapi.json")[1]
    bodies = {"/": {"inputs": REQUEST_BODY}, "/v1/answer": REQUEST_BODY, "/v1/extract": P}
    statuses = {
        (method, path): server.send(
            method.upper(), path, bodies[path] if method == "post" else None
        )[0]
        for path, methods in document["paths"].items()
        for method in methods
    }
    routes = [("post", path) for path in bodies]
    routes += [("get", path) for path in ("/", "/health", "/metrics")]
    assert statuses == dict.fromkeys(routes, 200)
    assert set(document["components"]["schemas"]["Span"]["required"]) == set(
        server.post(REQUEST_BODY)["candidates"][0]
    )
    server.send("GET", "/secret-path")
    metrics = server.send("GET", "/metrics")[1]
    assert 'quoth_requests_total{route="other",status="404"}' in metrics
    assert "secret" not in metrics


@pytest.mark.parametrize("attempt", range(3))
def test_burst_of_slow_clients_does_not_delay_the_next(start_server, attempt):
    with ExitStack() as stack:
        request = encode_post(REQUEST_BODY)
        *slow, prompt = start_server().open_burst(stack, [request[:-1]] * 20 + [request])
        assert read_status(prompt) == 200
        # No slow client was evicted.
        assert select.select(slow, [], [], 0)[0] == []


def test_no_request_is_rejected_while_a_worker_is_idle(start_server):
    server = start_server("--queue", 1)
    for _ in range(20):
        with ExitStack() as stack:
            pair = server.open_burst(stack, [encode_post(REQUEST_BODY)] * 2)
            assert [read_status(connection) for connection in pair] == [200, 200]


def test_huge_requests_and_slow_clients_do_not_delay_small_requests(start_server):
    busy_server = start_server("--queue", 1, "--timeout", 5)
    with ThreadPoolExecutor(3) as clients, ExitStack() as stack:
        busy_server.open_burst(stack, [encode_post(REQUEST_BODY)[:-1]] * 20)
        huge = [clients.submit(busy_server.post, HUGE_BODY, 504) for _ in range(3)]
        busy_server.wait_until_queued(1)
        assert "full" in busy_server.post(HUGE_BODY, 429)
        assert busy_server.post(REQUEST_BODY)["answer"] == "Mira Okafor"
        assert not any(one.done() for one in huge)
        assert all("deadline" in one.result() for one in huge)
    status = Path(f"/proc/{busy_server.process.pid}/status").read_text()
    assert int(status.split("VmHWM:")[1].split()[0]) < 400_000
    # Their work has stopped too, or this would wait behind it.
    busy_server.post(REQUEST_BODY | {"context": " " * 100_000 + P})


def test_sigterm_completes_accepted_requests_without_logging(start_server):
    server = start_server("--timeout", 600)
    body = HUGE_BODY | {"questions": [Q] * 2, "context": "\n\n".join(unrelated(3000))}
    with ThreadPoolExecutor(4) as clients:
        replies = [
            clients.submit(server.post, body, Authorization="Bearer secret") for _ in range(4)
        ]
        server.wait_until_queued(2)
        server.process.send_signal(signal.SIGTERM)
        assert all(len(reply.result()["results"]) == 2 for reply in replies)
    assert server.process.wait(30) == 0
    assert server.process.stderr.read() == ""
