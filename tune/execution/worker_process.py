"""A worker as a process: its assignment comes on standard input, and news leaves as JSON lines."""

import gc
import json
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress

import psutil

from encoders.errors import InputError

WATCH_SECONDS = 0.2


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the command ends its workers itself
    news, sys.stdout = sys.stdout, sys.stderr
    number, command = map(int, sys.argv[1:])
    threading.Thread(target=_exit_with, args=(command,), daemon=True).start()

    def tell(**facts: object) -> None:
        print(f"\n{json.dumps(facts)}", file=news, flush=True)  # even after half a line of output

    try:
        _work(number, tell)
    except InputError as error:
        tell(error=str(error))
    except Exception:
        tell(crash=traceback.format_exc())


def _work(number: int, tell: Callable[..., None]) -> None:
    # These imports take seconds, which the command spends on the corpus and the stores.
    gc.disable()  # it would nearly double them
    import torch

    from lightning_modules.plugins import load_plugins
    from tune.execution.worker import Worker
    from tune.planning.code_version import code_digest, plugin_digest
    from tune.storage.stores import store_errors

    code = code_digest()
    torch.set_num_threads(1)
    try:
        assignment = pickle.load(sys.stdin.buffer)  # from the command's own pipe, never a file
    except EOFError, pickle.UnpicklingError:
        return
    gc.freeze()
    gc.enable()
    gc.set_threshold(50_000)
    load_plugins(assignment.plugins)
    if code + plugin_digest() != assignment.code:
        raise InputError("the code changed while the study ran; run the command again")
    with store_errors(assignment.places):
        worker = Worker(assignment, number, tell)
        while worker.do_next_job():
            if worker.is_spent:
                return  # the pool starts a fresh process
    tell(done=True)


def _exit_with(command: int) -> None:
    """Not by waiting on standard input, which on Windows can hold up an import for good."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(command)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(WATCH_SECONDS)
    os._exit(1)


if __name__ == "__main__":
    main()
