"""A worker as a process: its assignment comes on standard input, and news leaves as JSON lines."""

import json
import logging
import os
import pickle
import signal
import sys
import threading
import warnings

from encoders.errors import InputError


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the command ends its workers itself
    news, sys.stdout = sys.stdout, sys.stderr

    def tell(**facts: object) -> None:
        print(json.dumps(facts), file=news, flush=True)

    # These imports take seconds, which the command spends on the corpus and the stores.
    import torch

    from tune.execution.worker import Worker
    from tune.storage.stores import store_errors

    torch.set_num_threads(1)
    logging.getLogger("lightning.pytorch").setLevel(logging.ERROR)
    warnings.filterwarnings("ignore", module="lightning")
    try:
        assignment = pickle.load(sys.stdin.buffer)  # from the command's own pipe, never a file
    except (EOFError, pickle.UnpicklingError):
        return
    threading.Thread(target=_exit_with_command, daemon=True).start()
    try:
        with store_errors():
            Worker(assignment, int(sys.argv[1]), tell).work()
    except InputError as error:
        tell(error=str(error))
    else:
        tell(done=True)


def _exit_with_command() -> None:
    os.read(sys.stdin.fileno(), 1)  # returns when the command dies and its pipe closes
    os._exit(1)


if __name__ == "__main__":
    main()
