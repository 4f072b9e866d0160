"""Signals and fork. Each script runs in its own interpreter, since a failure hangs or aborts it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import quoth
from support import ROOT

PRELUDE = """
import os, signal, threading, time, quoth
from support import P, Q, unrelated
# A background job inherits an ignored SIGINT, and Python then installs no handler.
signal.signal(signal.SIGINT, signal.default_int_handler)
reader = quoth.Reader(threads=3)
"""


def run_script(script):
    paths = [Path(quoth.__file__).parents[1], ROOT / "tests" / "cli"]
    subprocess.run(
        [sys.executable, "-c", PRELUDE + script],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths))},
        timeout=90,
        check=True,
    )


def test_forked_child_can_drop_inherited_reader_after_starting_threads():
    # The new threads reuse the stacks, and so the handles, of the parent's workers.
    run_script("""
expected = reader.ask(Q, P)
if os.fork() == 0:
    signal.alarm(60)
    own_reader = quoth.Reader(threads=3)
    assert reader.ask(Q, P) == expected
    del reader
    assert own_reader.ask(Q, P) == expected
    del own_reader
    os._exit(0)
assert os.wait()[1] == 0
assert reader.ask(Q, P) == expected
""")


@pytest.mark.parametrize(
    "call",
    [
        # Each of the first two would take many minutes, and the others block for ever.
        "reader.ask_many([(question, context) for question in questions], passages=0)",
        "quoth.Pipeline(reader)(questions, context)",
        "quoth.read_documents('model/config.json')",
        "quoth.Reader('model')",
    ],
)
def test_sigint_interrupts_a_native_call(call):
    Path("model").mkdir()
    os.mkfifo("model/config.json")
    run_script(f"""
questions, context = [f"{{Q}} {{n}}" for n in range(500)], " ".join(unrelated(9000))
threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    {call}
except KeyboardInterrupt:
    assert reader.ask(Q, P).answer == "Mira Okafor"
else:
    raise AssertionError("the call returned")
""")
