"""Serve a model over HTTP, with a page to try it on."""

import argparse
import logging
import socket
import sys
from importlib.util import find_spec

from srl_syntax.commands.model_options import add_model_options, load_model
from srl_syntax.errors import InputError
from srl_syntax.predictors.server.limits import Limits

# A prediction releases the GIL in each of hundreds of torch calls. Beside a thread that runs Python
# code it then waits one switch interval each time, which at the default of 5 ms adds up to seconds.
_SWITCH_INTERVAL_SECONDS = 0.0001


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of `srl-syntax serve` to `parser`."""
    add_model_options(parser)
    parser.add_argument(
        "--host", default="127.0.0.1", help="default: this machine alone; there is no login"
    )
    parser.add_argument("--port", type=int, default=8000, help="default: 8000; 0 takes a free one")
    parser.add_argument(
        "--max-waiting",
        type=int,
        default=Limits.max_waiting,
        metavar="N",
        help="the maximum number of pending requests; the next gets 503 (default: %(default)s)",
    )
    parser.add_argument(
        "--timeout",
        type=float,
        default=Limits.timeout,
        metavar="SECONDS",
        help="to send a whole request; a slower client gets 408 and is disconnected "
        "(default: %(default)s)",
    )


def _should_log(record: logging.LogRecord) -> bool:
    """Return `False` for the traceback of a request that was cancelled at shutdown."""
    return not record.exc_info or isinstance(record.exc_info[1], Exception)


def run(options: argparse.Namespace) -> None:
    """Bind the port, load the model and serve it until the process is stopped."""
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise InputError(
            "the service needs the extra `serve`: in a checkout, pip install '.[serve]'"
        )
    if options.max_waiting < 1:
        raise InputError(f"--max-waiting must be at least 1, got {options.max_waiting}")
    if not 0 <= options.port < 2**16:
        raise InputError(f"--port must be between 0 and 65535, got {options.port}")
    if not options.timeout > 0:
        raise InputError(f"--timeout must be positive, got {options.timeout:g}")
    import uvicorn

    from srl_syntax.predictors.server.app import create_app
    from srl_syntax.predictors.server.timeouts import create_protocol_class

    is_ipv6 = ":" in options.host
    family = socket.AF_INET6 if is_ipv6 else socket.AF_INET
    # Bind first, so that a port in use is reported before the model loads.
    with socket.create_server((options.host, options.port), family=family) as listener:
        # Accepted sockets inherit this. Without it each response may wait 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        app = create_app(load_model(options), Limits(options.max_waiting, options.timeout))
        host = f"[{options.host}]" if is_ipv6 else options.host
        print(f"Serving on http://{host}:{listener.getsockname()[1]}/", file=sys.stderr, flush=True)
        # A stalled upload, or a long document, must not keep a stopped server alive.
        config = uvicorn.Config(
            app,
            http=create_protocol_class(options.timeout),
            ws="none",
            log_level="warning",
            timeout_graceful_shutdown=4,
        )
        logging.getLogger("uvicorn.error").addFilter(_should_log)
        sys.setswitchinterval(_SWITCH_INTERVAL_SECONDS)
        uvicorn.Server(config).run([listener])
