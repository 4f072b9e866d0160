"""Load the server on loopback: its cost beside `batch`, under a mixed load, and at rest."""

import argparse
import asyncio
import json
import os
import random
import resource
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from programs import BUILD, run, serving

CLIENTS = 64
# A path, a body, and the status and answer that it must get.
Case = tuple[str, bytes, int, str | None]


async def client(port: int, cases: Iterator[Case]) -> None:
    writer = None
    for path, body, status, answer in cases:
        if writer is None:
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
        writer.write(head.encode() + body)
        headers = (await reader.readuntil(b"\r\n\r\n")).lower()
        size = int(headers.split(b"content-length:")[1].split()[0])
        reply = json.loads(await reader.readexactly(size))
        if (int(headers.split()[1]), reply.get("answer")) != (status, answer):
            raise SystemExit(f"{body[:200]!r} got {reply}")
        if b"connection: close" in headers:
            writer.close()
            writer = None
    if writer is not None:
        writer.close()


def load(port: int, cases: list[Case]) -> None:
    async def together() -> None:
        waiting = iter(cases)
        await asyncio.gather(*(client(port, waiting) for _ in range(CLIENTS)))

    asyncio.run(together())


def usage(process: int) -> tuple[float, float]:
    """Processor seconds, and resident megabytes."""
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    seconds = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return seconds, int(fields[21]) * resource.getpagesize() / 1e6


def in_batch(rows: list[dict[str, str]]) -> tuple[list[Case], float]:
    with TemporaryDirectory() as directory:
        file = Path(directory, "rows.jsonl")
        file.write_text("".join(json.dumps(row) + "\n" for row in rows))
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        lines = run(BUILD / "quoth", "batch", file).output.splitlines()
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    pairs = zip(rows, map(json.loads, lines), strict=True)
    return [
        ("/v1/answer", json.dumps(row).encode(), 200, got["answer"]) for row, got in pairs
    ], seconds


def spoilt(case: Case, choose: random.Random) -> Case:
    path, body, _, _ = case
    row: dict[str, Any] = json.loads(body)
    changes: list[dict[str, Any]] = [{"question": ""}, {"top_k": -1}, {"context": 1}]
    changes += [{"file": "a"}, {"context": "\0"}]
    bodies = [json.dumps(row | change).encode() for change in changes]
    bodies += [body[: choose.randrange(len(body))], b"[" * 300, b"\xff" + choose.randbytes(5000)]
    if choose.random() < 0.1:
        return f"/{choose.random()}", body, 404, None
    return choose.choice([path, "/"]), choose.choice(bodies), 400, None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--mixed", type=int, default=100_000, help="how many mixed requests")
    arguments = parser.parse_args()

    rows = [
        {"question": entry["question"], "context": paragraph["context"]}
        for article in json.loads(arguments.data.read_text())["data"]
        for paragraph in article["paragraphs"]
        for entry in paragraph["qas"]
    ]
    with serving() as (server, port):
        cases, batch_seconds = in_batch(rows)
        before = usage(server)[0]
        load(port, cases)
        seconds = usage(server)[0] - before
        print(
            f"questions a processor second: {len(rows) / seconds:.0f}, against "
            f"{len(rows) / batch_seconds:.0f} for batch ({batch_seconds / seconds:.0%})",
            flush=True,
        )
        choose, sizes = random.Random(1), []
        for _ in range(10 if arguments.mixed else 0):
            drawn = choose.choices(cases, k=arguments.mixed // 10)
            load(
                port,
                [case if choose.random() < 0.3 else spoilt(case, choose) for case in drawn],
            )
            sizes.append(round(usage(server)[1]))
        print(f"{arguments.mixed:,} mixed requests, all right; MB after each tenth: {sizes}")
        # Spare threads leave after three seconds.
        time.sleep(5)
        before = usage(server)[0]
        time.sleep(10)
        print(f"processor seconds in 10 s of rest: {usage(server)[0] - before:.2f}")


if __name__ == "__main__":
    main()
