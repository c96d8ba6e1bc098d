"""numba's compiler, with a cache that is never stale and never needed."""

import hashlib
import inspect
import pickle
from collections.abc import Callable
from types import ModuleType
from typing import Any

from numba import njit


def compiler(namespace: dict[str, Any], *others: ModuleType, **options: Any) -> Callable:
    """A decorator for the functions of the module whose `globals()` these are.

    numba watches only a function's own file, and freezes the constants that it imports. So those,
    and the code and constants of the `others`, go into the name of the cache's file.
    """
    spaces = (namespace, *map(vars, others))
    constants: list[object] = [
        (n, v) for own in spaces for n, v in sorted(own.items()) if n.isupper()
    ]
    sources = [inspect.getsource(module) for module in others]
    digest = hashlib.sha256(b"".join(map(pickle.dumps, constants + sources))).hexdigest()[:8]

    def compiled(function: Callable | None = None, **more: Any) -> Callable:
        if function is None:
            return lambda function: compiled(function, **more)
        function.__qualname__ += f"_{digest}"
        try:
            return njit(cache=True, **options | more)(function)
        except RuntimeError:  # no folder can be written
            return njit(**options | more)(function)

    return compiled
