"""Give memory back after a model or a large job has gone."""

import ctypes
import gc

_trim = getattr(ctypes.CDLL(None), "malloc_trim", None)


def release() -> None:
    gc.collect()  # A tagger's parts refer to each other, so nothing else would free them.
    if _trim:  # glibc keeps freed blocks, and would grow by a model's size every few reloads.
        _trim(0)
