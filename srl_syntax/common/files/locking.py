"""File locks between processes."""

import errno
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from os import PathLike

# What `flock` sets on NFS without a lock daemon, on some FUSE mounts, and on Lustre.
_LOCKS_UNSUPPORTED = (errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOSYS)


@contextmanager
def lock_file(path: str | PathLike[str], blocking: bool = True) -> Iterator[None]:
    """Hold an exclusive lock on `path`. On a file system without locks, run the block unlocked.

    A lock that is only a file's existence is no substitute: it would outlive a killed process.

    Raises:
        filelock.Timeout: If `blocking` is false and another process holds the lock.
    """
    from filelock import FileLock

    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(path, blocking=blocking, fallback_to_soft=False))
        except OSError as error:
            if error.errno not in _LOCKS_UNSUPPORTED:
                raise
        yield
