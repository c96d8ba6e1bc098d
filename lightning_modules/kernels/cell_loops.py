"""The compiled loops of `recurrence`. Arrays that they keep have a row per step of its course."""

import numpy as np

from encoders.compiling import compiler
from lightning_modules.kernels import arithmetic
from lightning_modules.kernels.arithmetic import FAST, ONE, ZERO, sigmoid, tanh

type Three = tuple[np.ndarray, np.ndarray, np.ndarray]

NEGLIGIBLE = np.float32(1e-25)  # a slope that faded further would be denormal, which is slow
compiled = compiler(globals(), arithmetic, **FAST)


@compiled
def lstm_forward(
    inputs: np.ndarray,
    rows: np.ndarray,
    steps: np.ndarray,
    edges: np.ndarray,
    to_gates: np.ndarray,
    to_factor: np.ndarray,
    states: np.ndarray,
) -> Three:
    """Returns the gates, and the state and the memory that each step started from."""
    width, across = states.shape[1], np.ascontiguousarray(to_gates.T)
    gates = np.empty((len(steps), 4 * width), np.float32)
    before, memories = (
        np.empty((len(steps), width), np.float32),
        np.empty((len(steps), width), np.float32),
    )
    state, memory = np.zeros((edges[1], width), np.float32), np.zeros((edges[1], width), np.float32)
    for moment in range(len(edges) - 1):
        first, end = edges[moment], edges[moment + 1]
        _copy(state, before[first:end])
        _copy(memory, memories[first:end])
        seen = before[first:end]
        if len(to_factor):
            seen = _times_factors(np.dot(seen, to_factor.T), inputs, rows[first:end])
        np.dot(seen, across, gates[first:end])
        for window in range(end - first):
            own, given = gates[first + window], inputs[rows[first + window]]
            write, keep, news, show = _quarters(own)
            for n in range(4 * width):
                own[n] += given[n]
            for n in range(width):
                news[n] += news[n]  # as tanh(x) is 2 sigmoid(2 x) - 1
            for n in range(4 * width):
                own[n] = sigmoid(own[n])
            for n in range(width):
                news[n] += news[n] - ONE
                memory[window, n] = keep[n] * memory[window, n] + write[n] * news[n]
            shown = states[steps[first + window]]
            for n in range(width):
                state[window, n] = shown[n] = show[n] * tanh(memory[window, n])
    return gates, before, memories


@compiled
def lstm_backward(
    inputs: np.ndarray,
    rows: np.ndarray,
    steps: np.ndarray,
    edges: np.ndarray,
    to_gates: np.ndarray,
    to_factor: np.ndarray,
    gates: np.ndarray,
    before: np.ndarray,
    memories: np.ndarray,
    gradient: np.ndarray,
) -> Three:
    """The slopes of the inputs and of both weights. The gates and states are used up."""
    width, of_inputs, of_to_factor = (
        before.shape[1],
        np.zeros_like(inputs),
        np.zeros_like(to_factor),
    )
    of_state, of_memory = (
        np.zeros((edges[1], width), np.float32),
        np.zeros((edges[1], width), np.float32),
    )
    squashed = np.empty(width, np.float32)
    for moment in range(len(edges) - 2, -1, -1):
        first, end = edges[moment], edges[moment + 1]
        for window in range(end - first):
            own, earlier = gates[first + window], memories[first + window]
            write, keep, news, show = _quarters(own)
            wanted, carried = of_state[window], of_memory[window]
            _gather_slope(wanted, gradient[steps[first + window]])
            for n in range(width):
                squashed[n] = tanh(keep[n] * earlier[n] + write[n] * news[n])
            for n in range(width):
                carried[n] += wanted[n] * show[n] * (ONE - squashed[n] * squashed[n])
                show[n] *= wanted[n] * squashed[n] * (ONE - show[n])
            for n in range(width):
                written, new = write[n], news[n]
                write[n] = carried[n] * new * written * (ONE - written)
                news[n] = carried[n] * written * (ONE - new * new)
            for n in range(width):
                carried[n] = _unless_negligible(carried[n] * keep[n])
                keep[n] = carried[n] * earlier[n] * (ONE - keep[n])
            _add(own, of_inputs[rows[first + window]])
        np.dot(gates[first:end], to_gates, of_state[: end - first])
        if len(to_factor):
            own_rows, of_seen = rows[first:end], of_state[: end - first]
            factors = np.dot(before[first:end], to_factor.T)
            for window in range(end - first):
                of_given = of_inputs[own_rows[window], 4 * width :]
                for n in range(width):
                    of_given[n] += of_seen[window, n] * factors[window, n]
            of_factors = _times_factors(of_seen.copy(), inputs, own_rows)
            _add(np.dot(of_factors.T, before[first:end]).ravel(), of_to_factor.ravel())
            np.dot(of_factors, to_factor, of_seen)
            _copy(_times_factors(factors, inputs, own_rows), before[first:end])
    return of_inputs, np.dot(gates.T, before), of_to_factor


@compiled
def gru_forward(
    inputs: np.ndarray,
    rows: np.ndarray,
    steps: np.ndarray,
    edges: np.ndarray,
    to_gates: np.ndarray,
    bias: np.ndarray,
    states: np.ndarray,
) -> Three:
    """Returns both gates with what the state adds to the news, the news, and the earlier states."""
    width, across = states.shape[1], np.ascontiguousarray(to_gates.T)
    gates = np.empty((len(steps), 3 * width), np.float32)
    before, news = (
        np.empty((len(steps), width), np.float32),
        np.empty((len(steps), width), np.float32),
    )
    state = np.zeros((edges[1], width), np.float32)
    for moment in range(len(edges) - 1):
        first, end = edges[moment], edges[moment + 1]
        _copy(state, before[first:end])
        np.dot(before[first:end], across, gates[first:end])
        for window in range(end - first):
            own, given = gates[first + window], inputs[rows[first + window]]
            reset, keep, recalled = own[:width], own[width : 2 * width], own[2 * width :]
            new, heard, shown = (
                news[first + window],
                given[2 * width :],
                states[steps[first + window]],
            )
            _add(bias, own)
            for n in range(2 * width):
                own[n] = sigmoid(own[n] + given[n])
            for n in range(width):
                new[n] = tanh(heard[n] + reset[n] * recalled[n])
            for n in range(width):
                state[window, n] = shown[n] = new[n] + keep[n] * (state[window, n] - new[n])
    return gates, news, before


@compiled
def gru_backward(
    inputs: np.ndarray,
    rows: np.ndarray,
    steps: np.ndarray,
    edges: np.ndarray,
    to_gates: np.ndarray,
    gates: np.ndarray,
    news: np.ndarray,
    before: np.ndarray,
    gradient: np.ndarray,
) -> Three:
    """The slopes of the inputs, the weights and the bias. The gates and the news are used up."""
    width, of_inputs = before.shape[1], np.zeros_like(inputs)
    of_state, of_bias = np.zeros((edges[1], width), np.float32), np.zeros(3 * width, np.float32)
    for moment in range(len(edges) - 2, -1, -1):
        first, end = edges[moment], edges[moment + 1]
        for window in range(end - first):
            own, new, earlier = gates[first + window], news[first + window], before[first + window]
            reset, keep, recalled = own[:width], own[width : 2 * width], own[2 * width :]
            wanted, of_given = of_state[window], of_inputs[rows[first + window]]
            _gather_slope(wanted, gradient[steps[first + window]])
            for n in range(width):
                kept, heard = keep[n], new[n]
                new[n] = wanted[n] * (ONE - kept) * (ONE - heard * heard)
                wanted[n] *= kept
                keep[n] = wanted[n] * (earlier[n] - heard) * (ONE - kept)
            for n in range(width):
                of_recalled = new[n] * reset[n]
                reset[n] = of_recalled * recalled[n] * (ONE - reset[n])
                recalled[n] = of_recalled
            _add(own[: 2 * width], of_given)
            _add(new, of_given[2 * width :])
            _add(own, of_bias)
        _add(np.dot(gates[first:end], to_gates).ravel(), of_state.ravel())
    return of_inputs, np.dot(gates.T, before), of_bias


@compiled(inline="always")
def _quarters(own: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    width = len(own) // 4
    return own[:width], own[width : 2 * width], own[2 * width : 3 * width], own[3 * width :]


@compiled
def _times_factors(states: np.ndarray, inputs: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """In place."""
    for window in range(len(rows)):
        factors = inputs[rows[window], 4 * states.shape[1] :]
        for n in range(states.shape[1]):
            states[window, n] *= factors[n]
    return states


@compiled
def _gather_slope(carried: np.ndarray, own: np.ndarray) -> None:
    for n in range(len(carried)):
        carried[n] = _unless_negligible(carried[n] + own[n])


@compiled
def _unless_negligible(slope: np.float32) -> np.float32:
    return slope if abs(slope) > NEGLIGIBLE else ZERO


@compiled
def _add(some: np.ndarray, target: np.ndarray) -> None:
    for n in range(len(some)):
        target[n] += some[n]


@compiled
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    """As many rows as the target has."""
    for row in range(target.shape[0]):
        for n in range(target.shape[1]):
            target[row, n] = source[row, n]
