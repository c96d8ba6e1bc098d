"""Ridge regression on the target, which the kernel and the linear model share.

Leaving a cluster out has a closed form, so the penalty and the calibration cost no further fits.
"""

import numpy as np

from datamodules.targets.target import Target
from lightning_modules.models.weighting import fit_weights

PENALTIES = (0.03, 0.1, 0.3, 1, 3)
EXACT_ROWS = 1200  # past this, single precision halves the time and the memory
RARE_GAIN = 0.5  # the penalty shrinks a rare class most, which this power of its share makes up for
_USUAL_CALIBRATION = np.array([5.0, 0.5])


def fit_ridge(
    target: Target, kernel: np.ndarray, labels: np.ndarray, clusters: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`dual` and `bias`: a new row's logits are `likeness @ dual + bias`.

    Its `likeness` is its kernel with each training row. `kernel` is used up.
    """
    from scipy.linalg import eigh  # slow to import, and predicting never needs it

    truth = target.standard(labels)
    shares = truth.mean(0)
    targets, usual = truth - shares, target.link(shares, 0.5 / len(labels))
    commonness = (shares if target.is_exclusive else targets.var(0)).clip(0.5 / len(labels))
    centred = kernel.astype(np.float32 if len(labels) > EXACT_ROWS else float, copy=False)
    means = centre(centred)
    spread = max(centred.trace() / len(labels), 1e-6)
    centred /= spread
    centred += 1
    strengths, vectors = eigh(centred.T, overwrite_a=True, check_finite=False, driver="evd")
    vectors = np.ascontiguousarray(vectors)
    projected, gain = (
        vectors.T @ targets.astype(vectors.dtype),
        (commonness / commonness.max()) ** -RARE_GAIN,
    )
    by_size, fits = _by_size(clusters), []
    for penalty in PENALTIES:
        inverse = 1 / (strengths.clip(0) + penalty)
        dual, left_out = vectors @ (inverse[:, None] * projected), targets.copy()
        for rows in by_size:
            own = vectors[rows]
            left_out[rows] -= np.linalg.solve(own * inverse @ own.swapaxes(1, 2), dual[rows])
        terms = np.stack(np.broadcast_arrays(left_out * gain, usual))
        fits.append((*fit_weights(target, terms, labels, _USUAL_CALIBRATION, 0.01), dual))
    (sharpness, trust), _, dual = min(fits, key=lambda fit: fit[1])
    dual = dual * sharpness * gain
    uncentred = (dual - dual.mean(0)) / spread
    return uncentred, dual.sum(0) - means @ uncentred + trust * usual


def centre(products: np.ndarray) -> np.ndarray:
    """In place, as if the rows' mean were taken off each. Returns the columns' means."""
    means = products.mean(0, dtype=float)
    products -= means
    products -= (means - means.mean())[:, None]
    return means


def _by_size(clusters: np.ndarray) -> list[np.ndarray]:
    """For each size of cluster, (clusters, size) row numbers."""
    _, cluster, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
    order = np.argsort(cluster, kind="stable")
    return [order[sizes[cluster[order]] == size].reshape(-1, size) for size in np.unique(sizes)]
