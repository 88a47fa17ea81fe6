"""The limits that a client of the service can exceed."""

from dataclasses import dataclass

MAX_BODY_BYTES = 1_000_000


@dataclass(frozen=True)
class Limits:
    """The configurable limits.

    Attributes:
        max_waiting: The maximum number of unanswered requests.
        timeout: The seconds in which a client must send a whole request.
    """

    max_waiting: int = 128
    timeout: float = 30
