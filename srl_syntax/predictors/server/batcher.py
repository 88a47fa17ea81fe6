"""Sharing one model among concurrent requests, so that a large one does not block the others."""

import asyncio
import time
from bisect import bisect_left
from collections.abc import AsyncGenerator, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, TypeVar

from more_itertools import peekable

# The target duration of a batch, which is how long a short request waits behind a long one.
_BATCH_SECONDS = 0.3
_MIN_BATCH_WORDS = 50
_MAX_BATCH_WORDS = 50_000
# The upper bounds of the size classes, in words; the last class has none. Class 0 is batched.
_SIZE_CLASS_BOUNDS = (128, 256, 512, 1024)
T = TypeVar("T")


class QueueFull(Exception):
    """`max_waiting` requests are unanswered already."""

    def __init__(self, max_waiting: int) -> None:
        super().__init__(f"the queue is at its limit of {max_waiting} requests; try again")


@dataclass
class _Slice:
    """Consecutive items of one request: any number of size class 0, or one of a larger class."""

    items: list[Any] = field(default_factory=list)
    word_count: int = 0
    size_class: int = 0
    is_last: bool = False


class Batcher:
    """Labels each request a slice at a time.

    The slices of all waiting requests form one batch. A long sentence cannot be sliced and takes
    seconds, so it is labelled in a separate thread for its size class: it delays only sentences of
    similar length, and memory stays bounded. Reading a request's items and encoding its results
    run in further threads, off both the event loop and the batches.

    Args:
        label: Returns an outcome for each item. It is called from several threads.
        estimate_size: Returns the approximate number of words of an item.
        max_waiting: The maximum number of unanswered requests.
    """

    def __init__(
        self,
        label: Callable[[list[Any]], list[Any]],
        estimate_size: Callable[[Any], int],
        max_waiting: int,
    ) -> None:
        self._label = label
        self._estimate_size = estimate_size
        self._max_waiting = max_waiting
        self._request_executor = ThreadPoolExecutor(max_waiting)
        self._model_executors = [ThreadPoolExecutor(1) for _ in range(len(_SIZE_CLASS_BOUNDS) + 1)]
        self._pending: list[tuple[_Slice, asyncio.Future[list[Any] | Exception]]] = []
        self._worker: asyncio.Task[None] | None = None
        self._batch_words: float = _MIN_BATCH_WORDS
        self.waiting = 0

    def check_capacity(self) -> None:
        """Raise `QueueFull` if `max_waiting` requests are pending."""
        if self.waiting >= self._max_waiting:
            raise QueueFull(self._max_waiting)

    async def run_in_thread(self, function: Callable[..., T], *arguments: Any) -> T:
        """Run blocking work of one request, other than labelling."""
        return await asyncio.wrap_future(self._request_executor.submit(function, *arguments))

    async def label_slices(
        self, items: Iterable[Any], encode: Callable[[list[Any]], T]
    ) -> AsyncGenerator[T, None]:
        """Yield `encode` of the outcomes of each slice. A slice is labelled only on demand."""
        self.check_capacity()
        self.waiting += 1
        try:
            sized_items = peekable((item, max(self._estimate_size(item), 1)) for item in items)
            while True:
                request_slice = await self.run_in_thread(
                    _take_slice, sized_items, self._slice_words
                )
                outcomes = await self._label_slice(request_slice)
                yield await self.run_in_thread(encode, outcomes)
                if request_slice.is_last:
                    return
        finally:
            self.waiting -= 1

    @property
    def _slice_words(self) -> float:
        return self._batch_words / max(self.waiting, 1)

    async def _label_slice(self, request_slice: _Slice) -> list[Any]:
        if request_slice.size_class > 0:
            executor = self._model_executors[request_slice.size_class]
            return await asyncio.wrap_future(executor.submit(self._label, request_slice.items))
        future: asyncio.Future[list[Any] | Exception] = asyncio.Future()
        self._pending.append((request_slice, future))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._label_pending())
        if isinstance(outcomes := await future, Exception):
            raise outcomes
        return outcomes

    async def _label_pending(self) -> None:
        """Label all pending slices as one batch, repeatedly until there are none."""
        while pending := [pair for pair in self._pending if not pair[1].cancelled()]:
            self._pending = []
            slices, futures = zip(*pending, strict=True)
            start = time.perf_counter()
            batch = self._model_executors[0].submit(self._label_batch, slices)
            for future, outcomes in zip(futures, await asyncio.wrap_future(batch), strict=True):
                if not future.cancelled():
                    future.set_result(outcomes)
            self._adjust_batch_size(
                sum(request_slice.word_count for request_slice in slices),
                time.perf_counter() - start,
            )

    def _adjust_batch_size(self, word_count: int, seconds: float) -> None:
        """Move the batch size towards `_BATCH_SECONDS`, given that `word_count` took `seconds`."""
        # The fixed cost of a batch dominates one that is smaller than a full slice.
        if word_count >= self._slice_words:
            target = word_count * _BATCH_SECONDS / max(seconds, 1e-6)
            limit = min(2 * self._batch_words, _MAX_BATCH_WORDS)
            self._batch_words = max(min(target, limit), _MIN_BATCH_WORDS)

    def _label_batch(self, slices: tuple[_Slice, ...]) -> list[list[Any] | Exception]:
        """Return the outcomes of each slice, or the exception that labelling it alone raises."""
        try:
            outcomes = iter(
                self._label([item for request_slice in slices for item in request_slice.items])
            )
        except Exception as error:
            if len(slices) == 1:
                return [error]
            return [self._label_batch((request_slice,))[0] for request_slice in slices]
        return [[next(outcomes) for _ in request_slice.items] for request_slice in slices]


def _take_slice(sized_items: "peekable[tuple[Any, int]]", max_words: float) -> _Slice:
    """Consume the next slice of about `max_words` words from the `(item, size)` pairs."""
    request_slice = _Slice()
    while sized_items and request_slice.word_count < max_words and request_slice.size_class == 0:
        item, size = sized_items.peek()
        size_class = bisect_left(_SIZE_CLASS_BOUNDS, size)
        if size_class > 0 and request_slice.items:
            break
        next(sized_items)
        request_slice.items.append(item)
        request_slice.word_count += size
        request_slice.size_class = size_class
    request_slice.is_last = not sized_items
    return request_slice
