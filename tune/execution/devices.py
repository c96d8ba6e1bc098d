"""Which GPU a worker can really use, and how torch says that memory has run out."""

import warnings

import torch

# Only CUDA's own allocator has an error class. The CPU's, cuBLAS and cuDNN give a RuntimeError.
_OUT_OF_MEMORY = (
    *("allocate", "bad_alloc", "out of memory", "could not create a primitive", "ALLOC_FAILED"),
    *("CUBLAS_STATUS_NOT_INITIALIZED", "CUDNN_STATUS_NOT_INITIALIZED", "CUDNN_STATUS_INTERNAL"),
    "unable to find an engine",
)


def usable_gpu(worker: int) -> tuple[int | None, str]:
    """Or none, and why not. torch also counts cards that it has no kernels or no driver for."""
    count, reason = torch.cuda.device_count(), ""
    for gpu in ((worker + offset) % count for offset in range(count)):
        try:
            with warnings.catch_warnings(action="ignore"):
                ones = torch.ones(2, 2, device=f"cuda:{gpu}")
                (ones @ ones).sum().item()
        except (RuntimeError, AssertionError) as error:
            reason = str(error).strip().partition("\n")[0]
        else:
            return gpu, ""
    if count:  # torch's optimizers and Lightning would start CUDA even to train without it
        torch.cuda.is_available = lambda: False
    return None, reason


def is_out_of_memory(error: BaseException) -> bool:
    return isinstance(error, MemoryError) or any(words in str(error) for words in _OUT_OF_MEMORY)
