"""Programs in processes of their own, forked from one that has imported the libraries.

A new interpreter spends some ten seconds on those imports. A study's workers start as always.
"""

import multiprocessing
import os
import resource
import runpy
import signal
import sys
import tempfile
from pathlib import Path

_SERVER = multiprocessing.get_context("forkserver")
_SERVER.set_forkserver_preload(
    ["lightning", "numba", "optuna", "mlflow.store.tracking.sqlalchemy_store", "sklearn.ensemble"]
)


class Forked:
    """`python -m MODULE` in a new session, with as much of `Popen` as the tests use."""

    def __init__(self, module, *arguments, environment=None, cwd=".", limits=None):
        self.args = [module, *map(str, arguments)]
        self._folder = tempfile.TemporaryDirectory()
        self._outputs = [Path(self._folder.name, name) for name in ("stdout", "stderr")]
        setting = os.environ | (environment or {}), Path(cwd).resolve(), limits or {}
        self._process = _SERVER.Process(target=_main, args=(self.args, self._outputs, *setting))
        self._process.start()
        self.pid = self._process.pid

    @property
    def returncode(self):
        return self._process.exitcode

    def communicate(self, timeout):
        self._process.join(timeout)
        assert self.returncode is not None, "timed out"
        with self._folder:
            return [path.read_text() for path in self._outputs]

    def kill(self):
        self._process.kill()


def _main(words, outputs, environment, cwd, limits):
    os.setsid()
    os.chdir(cwd)
    os.environ.update(environment)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for descriptor, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), descriptor)
    for kind, most in limits.items():
        resource.setrlimit(kind, (most, most))
    sys.path.insert(0, str(cwd))
    sys.argv = words
    runpy.run_module(words[0], run_name="__main__")
