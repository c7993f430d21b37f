"""The command line."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence

from textclf.errors import TextclfError

_INTERRUPTED, _PIPE_CLOSED = 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    # Nothing here multiplies large dense matrices, and starting BLAS's threads slows every command.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Collecting every module's objects on the way out would take a fifth of a short command.
    atexit.register(gc.freeze)
    gc.set_threshold(50_000)  # bulk work makes many small objects, and hardly a cycle among them
    from textclf.cli.terminal import warn

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        from textclf.cli.arguments import parse  # slow enough to be interrupted

        options = parse(arguments)
        status: int | None = options.run(options)
        sys.stdout.flush()
    except TextclfError as error:
        warn(str(error))
        return 1
    except KeyboardInterrupt:
        warn("Interrupted. What was done until now is kept.")
        return _INTERRUPTED
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except OSError as error:
        warn(f"{error.filename or 'Input or output'}: {error.strerror}; check it and try again.")
        return 1
    return status or 0
