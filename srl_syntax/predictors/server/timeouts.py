"""Closing the connections of stalled clients, for which uvicorn has no setting."""

import asyncio
import json
from http import HTTPStatus


def describe_timeout(timeout: float) -> str:
    """Return the error message of a 408 response, for a `timeout` in seconds."""
    return f"the request was not complete within the timeout of {timeout:g} seconds"


def create_protocol_class(timeout: float) -> type[asyncio.Protocol]:
    """Return a value for uvicorn's option `http`.

    A client has `timeout` seconds to send a whole request, from when it connects or its previous
    response is written. A client that reads none of its response for that long is dropped too.
    """
    # Imported here because the extra `serve` is optional, and loading an archive imports this file.
    import h11
    from uvicorn.protocols.http.h11_impl import H11Protocol

    class TimeoutProtocol(H11Protocol):
        _upload_timer: asyncio.TimerHandle | None = None
        _download_timer: asyncio.TimerHandle | None = None

        def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
            super().connection_made(transport)
            self._restart_upload_timer()

        def on_response_complete(self) -> None:
            super().on_response_complete()
            self._restart_upload_timer()

        def pause_writing(self) -> None:
            super().pause_writing()
            self._start_download_timer()

        def resume_writing(self) -> None:
            super().resume_writing()
            _cancel_timer(self._download_timer)

        def connection_lost(self, exc: Exception | None) -> None:
            super().connection_lost(exc)
            _cancel_timer(self._upload_timer)
            _cancel_timer(self._download_timer)

        def _restart_upload_timer(self) -> None:
            _cancel_timer(self._upload_timer)
            self._upload_timer = self.loop.call_later(timeout, self._close_if_uploading)

        def _start_download_timer(self) -> None:
            size = self.transport.get_write_buffer_size()
            self._download_timer = self.loop.call_later(timeout, self._abort_if_not_reading, size)

        def _close_if_uploading(self) -> None:
            if self.transport.is_closing() or self.conn.their_state not in (
                h11.IDLE,
                h11.SEND_BODY,
            ):
                return
            is_idle = self.conn.their_state is h11.IDLE and not self.conn.trailing_data[0]
            if not is_idle and self.conn.our_state in (h11.IDLE, h11.SEND_RESPONSE):
                self._send_timeout_response()
            self.transport.close()

        def _send_timeout_response(self) -> None:
            status = HTTPStatus.REQUEST_TIMEOUT
            body = json.dumps({"detail": describe_timeout(timeout)}).encode()
            headers = [
                ("content-type", "application/json"),
                ("content-length", str(len(body))),
                ("connection", "close"),
            ]
            response = h11.Response(status_code=status, headers=headers, reason=status.phrase)
            self.transport.write(self.conn.send(response) + self.conn.send(h11.Data(body)))

        def _abort_if_not_reading(self, previous_size: int) -> None:
            if self.transport.get_write_buffer_size() < previous_size:
                self._start_download_timer()
            else:
                self.transport.abort()

    return TimeoutProtocol


def _cancel_timer(timer: asyncio.TimerHandle | None) -> None:
    if timer is not None:
        timer.cancel()
