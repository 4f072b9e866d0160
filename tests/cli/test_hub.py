"""Downloading by name, from a hub that the test runs on loopback."""

import hashlib
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from huggingface_hub import try_to_load_from_cache

from support import TRANSFORMERS, P, Q, ask, refusal
from test_model_files import copy_model, shard_weights

COMMIT = "0123456789abcdef" * 2 + "01234567"
OLD_COMMIT = "f" * 40
REVISIONS = {"main": COMMIT, "v1": OLD_COMMIT, "refs%2Fpr%2F1": OLD_COMMIT}
REVISIONS |= {commit: commit for commit in REVISIONS.values()}
RETRY_NOW = {"Retry-After": 0}
NAME = "acme/reader"
ASK = [Q, "--context", P, "--model", NAME]


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def send_headers(self, status, headers):
        self.send_response(status)
        for key, value in ({"Content-Length": 0} | headers).items():
            self.send_header(key, str(value))
        self.end_headers()

    def do_GET(self):
        hub, name = self.server.hub, self.path.rsplit("/", 1)[1]
        self.server.requests.append((self.command, name, self.headers["Authorization"]))
        if failure := next(self.server.failures, None):
            return self.send_headers(*failure)
        revision = self.path.rsplit("/", 2)[1]
        commit = REVISIONS.get(revision)
        content = (hub.old_files if commit == OLD_COMMIT else hub.files).get(name)
        if self.server is hub.storage:
            return self.send_content(content, {})
        if not self.path.startswith((f"/{NAME}/resolve/", "/moved/")):
            return self.send_headers(401, {})
        if commit is None:
            return self.send_headers(404, {"X-Error-Code": "RevisionNotFound"})
        headers = {"X-Repo-Commit": commit}
        if content is None:
            return self.send_headers(404, headers | {"X-Error-Code": "EntryNotFound"})
        if name.endswith(".safetensors"):
            headers["X-Linked-Etag"] = hub.etag or f'"{hashlib.sha256(content).hexdigest()}"'
            headers["X-Linked-Size"] = len(content)
            return self.send_headers(
                302, headers | {"Location": f"{get_url(hub.storage)}/{commit}/{name}"}
            )
        if not self.path.startswith("/moved/"):
            return self.send_headers(
                307, headers | {"Location": f"{hub.redirect_origin}/moved/{commit}/{name}"}
            )
        etag = hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()
        return self.send_content(content, {"ETag": f'W/"{etag}"'})

    do_HEAD = do_GET

    def send_content(self, content, headers):
        hub, status = self.server.hub, 200
        if (byte_range := self.headers["Range"]) and hub.supports_ranges:
            first = int(byte_range.removeprefix("bytes=").rstrip("-"))
            hub.resumed_at = first
            headers["Content-Range"] = f"bytes {first}-{len(content) - 1}/{len(content)}"
            content, status = content[first:], 206
        self.send_headers(status, headers | {"Content-Length": len(content)})
        if self.command == "GET":
            self.wfile.write(hub.transform_body(content) if self.server is hub.storage else content)


def get_url(server):
    return f"http://127.0.0.1:{server.server_port}"


def read_files(directory):
    return {file.name: file.read_bytes() for file in directory.iterdir()}


class Hub:
    def __init__(self):
        self.files = read_files(TRANSFORMERS / "roberta")
        self.old_files = read_files(TRANSFORMERS / "bert")
        self.redirect_origin = ""
        self.transform_body, self.etag, self.supports_ranges, self.resumed_at = (
            bytes,
            None,
            True,
            None,
        )
        self.api, self.storage = (ThreadingHTTPServer(("127.0.0.1", 0), Handler) for _ in "ab")
        for server in (self.api, self.storage):
            # `failures` yields the (status, headers) that replace the next responses.
            server.hub, server.requests, server.failures = self, [], iter([])
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()


@pytest.fixture
def hub(monkeypatch):
    mock_hub = Hub()
    monkeypatch.setenv("HF_ENDPOINT", get_url(mock_hub.api) + "/")
    monkeypatch.delenv("HF_HUB_OFFLINE")
    yield mock_hub
    for server in (mock_hub.api, mock_hub.storage):
        server.shutdown()
        server.server_close()


def get_snapshot_directory():
    return Path("hf/hub/models--acme--reader/snapshots", COMMIT)


def test_hub_name_matches_directory_and_uses_standard_cache_layout(hub):
    assert ask(*ASK) == ask(Q, "--context", P, "--model", TRANSFORMERS / "roberta")
    weights = get_snapshot_directory() / "model.safetensors"
    digest = hashlib.sha256(hub.files["model.safetensors"]).hexdigest()
    assert weights.readlink() == Path("../../blobs", digest)
    assert (get_snapshot_directory().parents[1] / "refs/main").read_text() == COMMIT
    hub.api.requests.clear()
    ask(*ASK)
    assert hub.api.requests == []


def test_legacy_tokenizer_files_are_fetched_without_tokenizer_json(hub):
    del hub.files["tokenizer.json"]
    ask(*ASK)
    assert (get_snapshot_directory() / "merges.txt").exists()


def test_token_is_not_sent_to_redirect_target(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_secret")
    ask(*ASK)
    assert {token for _, _, token in hub.api.requests} == {"Bearer hf_secret"}
    assert hub.storage.requests == [("GET", "model.safetensors", None)]


@pytest.mark.parametrize("supports_ranges", [True, False])
def test_interrupted_download_is_unused_and_resumes_later(hub, monkeypatch, supports_ranges):
    hub.transform_body, hub.supports_ranges = lambda content: content[:1000], supports_ranges
    hub.storage.failures = iter([None] + [(503, RETRY_NOW)] * 5)
    assert "run it again" in refusal("ask", *ASK)
    with monkeypatch.context() as offline:
        offline.setenv("HF_HUB_OFFLINE", "1")
        assert "lacks model.safetensors" in refusal("ask", *ASK)
    hub.transform_body = bytes
    ask(*ASK)
    assert hub.resumed_at == (1000 if supports_ranges else None)
    assert (get_snapshot_directory() / "model.safetensors").read_bytes() == hub.files[
        "model.safetensors"
    ]


def test_corrupted_download_is_discarded(hub):
    hub.transform_body = lambda content: content[:-1] + bytes([content[-1] ^ 1])
    assert "damaged" in refusal("ask", *ASK)
    hub.transform_body = bytes
    ask(*ASK)


def test_offline_mode_makes_no_request(hub, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "TRUE")
    assert "HF_HUB_OFFLINE" in refusal("ask", *ASK)
    assert hub.api.requests == []


def test_mistyped_directory_makes_no_request(hub):
    Path("runs").mkdir()
    assert "runs/bmp is not a model" in refusal("info", "--model", "runs/bmp")
    assert hub.api.requests == []


def test_etag_cannot_escape_the_cache(hub):
    hub.etag = '"../../../escaped"'
    assert "ETag" in refusal("ask", *ASK)
    assert not list(Path().rglob("escaped*"))


def test_unsupported_model_is_rejected_before_weights_are_fetched(hub):
    assert "HF_TOKEN" in refusal("info", "--model", "acme/private")
    hub.files["pytorch_model.bin"] = hub.files.pop("model.safetensors")
    assert "pickle" in refusal("ask", *ASK)
    hub.files["config.json"] = b'{"model_type": "gpt2"}'
    (get_snapshot_directory() / "config.json").unlink()
    assert "gpt2 architecture is not supported" in refusal("ask", *ASK)
    assert ("GET", "pytorch_model.bin", None) not in hub.api.requests


@pytest.mark.parametrize("server", ["api", "storage"])
def test_rate_limits_and_server_errors_are_retried(hub, server):
    failures = [(status, RETRY_NOW) for status in (429, 500, 503)]
    failures += [(429, {"RateLimit": '"resolvers";r=0;t=0', "Retry-After": 9999}), (502, RETRY_NOW)]
    getattr(hub, server).failures = iter(failures)
    assert ask(*ASK) == ask(*ASK[:-1], TRANSFORMERS / "roberta")


@pytest.mark.parametrize(
    ("status", "headers", "request_count"),
    [(503, RETRY_NOW, 6), (429, {"Retry-After": 9999}, 1), (403, RETRY_NOW, 1)],
)
def test_retries_are_limited(hub, status, headers, request_count):
    hub.api.failures = iter([(status, headers)] * 10)
    assert f"HTTP {status}" in refusal("ask", *ASK)
    assert len(hub.api.requests) == request_count


def test_dropped_transfer_resumes_in_the_same_run(hub):
    hub.transform_body = lambda content: content[:20_000]
    ask(*ASK)
    assert (hub.resumed_at, len(hub.storage.requests)) == (40_000, 3)


def test_absolute_redirect_to_the_same_host_is_followed_with_the_token(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_secret")
    hub.redirect_origin = get_url(hub.api)
    ask(*ASK)
    assert {token for _, _, token in hub.api.requests} == {"Bearer hf_secret"}


def test_metadata_redirect_to_another_origin_is_followed_without_the_token(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_secret")
    hub.api.failures = iter([(307, {"Location": f"{get_url(hub.storage)}/main/config.json"})])
    hub.storage.failures = iter([(403, {})])
    assert "HTTP 403" in refusal("ask", *ASK)
    assert hub.storage.requests == [("HEAD", "config.json", None)]


@pytest.mark.parametrize("attempt", range(3))
def test_concurrent_first_downloads_fetch_the_weights_once(hub, attempt):
    with ThreadPoolExecutor(12) as pool:
        results = list(pool.map(lambda _: ask(*ASK), range(12)))
    assert results == [results[0]] * 12
    assert len(hub.storage.requests) == 1


def test_transformers_offline_applies_unless_hf_hub_offline_is_set(hub, monkeypatch):
    monkeypatch.setenv("TRANSFORMERS_OFFLINE", "1")
    assert "TRANSFORMERS_OFFLINE" in refusal("ask", *ASK)
    assert hub.api.requests == []
    monkeypatch.setenv("HF_HUB_OFFLINE", "0")
    ask(*ASK)


def test_cache_variables_are_expanded_and_the_newer_name_takes_precedence(hub, monkeypatch):
    monkeypatch.setenv("PART", "x")
    for variable, value, directory in [
        ("HUGGINGFACE_HUB_CACHE", "old-$PART", "old-x"),
        ("HF_HUB_CACHE", "${PART}-$UNSET_PART", "x-$UNSET_PART"),
    ]:
        monkeypatch.setenv(variable, value)
        ask(*ASK)
        assert Path(directory, "models--acme--reader/refs/main").read_text() == COMMIT


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({}, "Bearer saved"),
        ({"HUGGING_FACE_HUB_TOKEN": "old"}, "Bearer old"),
        ({"HUGGING_FACE_HUB_TOKEN": "old", "HF_TOKEN": "ne\r\nw"}, "Bearer new"),
        ({"HF_TOKEN": "new", "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1"}, None),
    ],
)
def test_token_precedence(hub, monkeypatch, variables, expected):
    Path("hf").mkdir()
    Path("hf/token").write_text("saved\n")
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    ask(*ASK)
    assert {token for _, _, token in hub.api.requests} == {expected}


@pytest.mark.parametrize("status", [401, 403])
def test_gated_repository_is_named_as_gated(hub, status):
    hub.api.failures = iter([(status, {"X-Error-Code": "GatedRepo"})])
    assert f"gated repository; request access at {get_url(hub.api)}/{NAME}" in refusal("ask", *ASK)


@pytest.mark.parametrize("revision", ["v1", "refs/pr/1", OLD_COMMIT])
def test_pinned_revision_is_downloaded_and_cached_beside_main(hub, revision):
    latest = ask(*ASK)
    pinned = [*ASK[:-1], f"{NAME}@{revision}"]
    assert ask(*pinned) == ask(*ASK[:-1], TRANSFORMERS / "bert") != latest
    assert OLD_COMMIT in try_to_load_from_cache(NAME, "model.safetensors", "hf/hub", revision)
    hub.api.requests.clear()
    assert ask(*pinned) != ask(*ASK) == latest
    assert hub.api.requests == []


@pytest.mark.parametrize("revision", ["v2", "0" * 40])
def test_unknown_revision_is_named(hub, revision):
    assert f'no revision "{revision}"' in refusal("info", "--model", f"{NAME}@{revision}")


@pytest.mark.parametrize("revision", ["", "../../escaped", "a?b", "a/"])
def test_malformed_revision_makes_no_request(hub, revision):
    assert "not a branch" in refusal("info", "--model", f"{NAME}@{revision}", status=2)
    assert hub.api.requests == []


def test_sharded_weights_are_downloaded_and_an_interrupted_set_is_completed(hub):
    hub.files = read_files(shard_weights(copy_model("roberta")))
    hub.storage.failures = iter([None, (403, {})])
    assert "model-00002-of-00003" in refusal("ask", *ASK)
    assert ask(*ASK) == ask(*ASK[:-1], TRANSFORMERS / "roberta")
    hub.api.requests.clear()
    ask(*ASK)
    assert hub.api.requests == []


def test_unsupported_tokenizer_class_is_rejected_before_weights_are_fetched(hub):
    config = {"tokenizer_class": "BertJapaneseTokenizer"}
    hub.files["tokenizer_config.json"] = json.dumps(config).encode()
    assert "BertJapaneseTokenizer" in refusal("ask", *ASK)
    assert hub.storage.requests == []
