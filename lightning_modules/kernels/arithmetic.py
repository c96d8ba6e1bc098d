"""Functions that the compiler can apply to eight or sixteen numbers at once, unlike libm's."""

from typing import Any

import numpy as np
from numba import float32, int32, njit
from numba.extending import intrinsic
from torch import Tensor

FAST: dict[str, Any] = {"fastmath": True, "error_model": "numpy", "nogil": True}
ZERO, ONE, TWO = np.float32(0), np.float32(1), np.float32(2)
REACH = np.float32(30)  # of `exp`. Products of smaller results would be denormal, which is slow
_LOG2_E = np.float32(np.log2(np.e))
# Of 2 ** x between -0.5 and 0.5, from the highest power. It errs by 2e-7.
_C5, _C4, _C3, _C2, _C1, _C0 = (
    np.polynomial.Chebyshev.interpolate(np.exp2, 5, (-0.5, 0.5))
    .convert(kind=np.polynomial.Polynomial)
    .coef[::-1]
).tolist()


def array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().contiguous().numpy()


def _bit_cast(typing_context: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(float32))

    return float32(int32), generate


_as_float: Any = intrinsic(_bit_cast)


@njit(**FAST)
def exp(x: np.float32) -> np.float32:
    power = min(max(x, -REACH), REACH) * _LOG2_E
    whole = np.floor(power + np.float32(0.5))
    rest = power - whole
    series = (np.float32(_C5) * rest + np.float32(_C4)) * rest + np.float32(_C3)
    series = ((series * rest + np.float32(_C2)) * rest + np.float32(_C1)) * rest + np.float32(_C0)
    return series * _as_float(np.int32((np.int32(whole) + 127) << 23))


@njit(**FAST)
def sigmoid(x: np.float32) -> np.float32:
    return ONE / (ONE + exp(-x))


@njit(**FAST)
def tanh(x: np.float32) -> np.float32:
    return TWO * sigmoid(TWO * x) - ONE
