import asyncio
import threading
from itertools import count

import pytest

from srl_syntax.data import Sentence
from srl_syntax.data.tokenizers.sentences import Located
from srl_syntax.predictors.server.batcher import Batcher, QueueFull
from srl_syntax.predictors.server.items import estimate_size

BLOCKING = 1
LONG_BLOCKING = -2000


class FakeModel:
    """Labels integers, of which a negative one is a long sentence of that many words.

    It blocks on the items `BLOCKING` and `LONG_BLOCKING` until `release` is set.
    """

    def __init__(self, max_waiting=5):
        self.batches = []
        self.started = threading.Event()
        self.release = threading.Event()
        self.batcher = Batcher(self.label, lambda item: max(-item, 10), max_waiting)

    def block(self):
        self.started.set()
        assert self.release.wait(30)

    def label(self, items):
        self.batches.append(items)
        if BLOCKING in items or LONG_BLOCKING in items:
            self.block()
        return [10 // item for item in items]

    def submit(self, items, encode=list):
        async def collect():
            slices = self.batcher.label_slices(items, encode)
            return [outcome async for outcomes in slices for outcome in outcomes]

        return asyncio.create_task(collect())

    async def wait_until_blocked(self):
        assert await asyncio.to_thread(self.started.wait, 30)

    async def wait_until_pending(self, slice_count):
        async with asyncio.timeout(30):
            while len(self.batcher._pending) < slice_count:
                await asyncio.sleep(0.001)


def test_pending_requests_share_a_batch_and_full_queue_rejects():
    model = FakeModel()

    async def run_scenario():
        tasks = [model.submit([BLOCKING])]
        await model.wait_until_blocked()
        tasks += map(model.submit, ([2], [5], [0], [3]))
        with pytest.raises(QueueFull, match="limit of 5"):
            await model.submit([4])
        await model.wait_until_pending(4)
        tasks[1].cancel()
        model.release.set()
        return [*await asyncio.gather(*tasks, return_exceptions=True), await model.submit([])]

    first, cancelled, second, failed, third, empty = asyncio.run(run_scenario())
    assert (first, second, third, empty) == ([10], [2], [3], [])
    assert isinstance(cancelled, asyncio.CancelledError) and isinstance(failed, ZeroDivisionError)
    assert sorted(model.batches[1]) == [0, 3, 5] and model.batcher.waiting == 0


def test_endless_request_blocks_no_other_and_stops_when_cancelled():
    model = FakeModel()

    async def run_scenario():
        endless = model.submit(count(100))
        assert await model.submit([5]) == [2]
        endless.cancel()
        await asyncio.gather(endless, return_exceptions=True)
        await model.submit([2])

    asyncio.run(run_scenario())
    assert model.batches[-1] == [2]


@pytest.mark.parametrize("stage", ["labelling", "splitting", "encoding"])
def test_slow_stage_of_one_request_blocks_no_other(stage):
    model = FakeModel()

    def split_slowly():
        model.block()
        yield 5

    def encode_slowly(outcomes):
        model.block()
        return outcomes

    arguments, expected = {
        "labelling": ([[5, LONG_BLOCKING, 2]], [2, -1, 5]),
        "splitting": ([split_slowly()], [2]),
        "encoding": ([[5], encode_slowly], [2]),
    }[stage]

    async def run_scenario():
        slow = model.submit(*arguments)
        await model.wait_until_blocked()
        assert await model.submit([3, -200, -900]) == [3, -1, -1]
        assert not slow.done()
        model.release.set()
        assert await slow == expected

    asyncio.run(run_scenario())


def test_queued_long_sentence_is_dropped_when_cancelled():
    model = FakeModel()

    async def run_scenario():
        first = model.submit([LONG_BLOCKING])
        await model.wait_until_blocked()
        queued = model.submit([-1500])
        await model.submit([5])
        queued.cancel()
        await asyncio.gather(queued, return_exceptions=True)
        model.release.set()
        await asyncio.gather(first, model.submit([-1600]))

    asyncio.run(run_scenario())
    assert model.batches == [[LONG_BLOCKING], [5], [-1600]]


@pytest.mark.parametrize(
    ("item", "expected"),
    [
        ({"sentence": "Herons wade."}, 3),
        ({"sentence": "go," * 900}, 1800),
        ({"words": ["go"] * 1500}, 1500),
        ({"words": ["qz" * 400] * 10}, 1000),
        (Located(0, Sentence(("go",) * 300)), 300),
        ([], 1),
    ],
)
def test_size_estimate_counts_tokens_and_long_words(item, expected):
    assert estimate_size(item) == expected
