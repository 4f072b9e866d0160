"""client.py MODEL JOB ARGUMENT...: a user's program. native/client.cpp is its twin."""

import sys
from pathlib import Path

import quoth

QUESTION = "Who founded the company in this note?"


def run(model: str, job: str, *paths: str) -> int:
    if job == "index":
        return quoth.Index.update(*paths).passages
    reader = quoth.Reader(model)
    if job == "pairs":
        parts = (line.partition("\t") for line in Path(paths[0]).read_text().splitlines())
        return len(reader.ask_many([(question, context) for question, _, context in parts]))
    context = quoth.Index(paths[0]) if job == "indexed" else quoth.read_documents(*paths)
    return reader.ask(QUESTION, context).passages_read


if __name__ == "__main__":
    sys.exit(run(*sys.argv[1:]) == 0)
