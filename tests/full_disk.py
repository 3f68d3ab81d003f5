"""Have the operating system refuse writes part of the way through a file, as it does on a full disk."""

import resource
from contextlib import contextmanager


@contextmanager
def files_up_to(n_bytes):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (n_bytes, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
