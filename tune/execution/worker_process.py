"""A worker as a process: its assignment comes on standard input, and news leaves as JSON lines."""

import gc
import json
import os
import pickle
import signal
import sys
import threading

from encoders.errors import InputError
from lightning_modules.plugins import load_plugins
from tune.planning.code_version import code_digest, plugin_digest


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the command ends its workers itself
    news, sys.stdout = sys.stdout, sys.stderr

    def tell(**facts: object) -> None:
        print(json.dumps(facts), file=news, flush=True)

    # These imports take seconds, which the command spends on the corpus and the stores.
    gc.disable()  # it would nearly double them
    import torch

    from tune.execution.worker import Worker
    from tune.storage.stores import store_errors

    gc.freeze()
    gc.enable()
    code = code_digest()
    torch.set_num_threads(1)
    try:
        assignment = pickle.load(sys.stdin.buffer)  # from the command's own pipe, never a file
    except EOFError, pickle.UnpicklingError:
        return
    threading.Thread(target=_exit_with_command, daemon=True).start()
    try:
        load_plugins(assignment.plugins)
        if code + plugin_digest() != assignment.code:
            raise InputError("the code changed while the study ran; run the command again")
        with store_errors(assignment.places):
            worker = Worker(assignment, int(sys.argv[1]), tell)
            while worker.do_next_job():
                if worker.is_spent:
                    return  # the pool starts a fresh process
    except InputError as error:
        tell(error=str(error))
    else:
        tell(done=True)


def _exit_with_command() -> None:
    os.read(sys.stdin.fileno(), 1)  # returns when the command dies and its pipe closes
    os._exit(1)


if __name__ == "__main__":
    main()
