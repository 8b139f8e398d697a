"""Encoding for many callers at once: whatever is waiting goes through the model together."""

import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from polywire.inference.encoder import Encoder
from polywire.newsroom.room import Newsroom
from polywire.records import Floats
from polywire.web import limits
from polywire.web.refusals import too_busy

# While one batch is in the model, the answers of the other go out and its callers return.
_BATCHES_AT_ONCE = 2
# Fewer headlines than this spend much of their time waiting for the model's weights, so callers
# just answered get a moment to return, for as long as more keep coming.
_FEWEST_TEXTS, _MOST_TEXTS = 16, 1024
_GATHERING_SECONDS, _MOST_GATHERINGS = 0.003, 10


@dataclass(frozen=True, slots=True)
class Embedded:
    vectors: Floats
    tokens: int
    model: str


class Embedding:
    """The newsroom's model as its checkpoint defines it: no merged tokens, and its full length."""

    def __init__(self, room: Newsroom) -> None:
        self._room = room
        self._encoder: Encoder | None = None
        self._loading, self._queueing = threading.Lock(), threading.Lock()
        self._gathering = threading.Lock()
        self._waiting: list[tuple[list[str], Future[Embedded]]] = []
        self._threads = ThreadPoolExecutor(_BATCHES_AT_ONCE)

    def submit(self, texts: list[str]) -> Future[Embedded]:
        answer: Future[Embedded] = Future()
        with self._queueing:
            if len(texts) + self._count_waiting() > limits.WAITING_EMBEDDINGS:
                raise too_busy("too many texts are waiting", 5)
            self._waiting.append((texts, answer))
        self._threads.submit(self._answer_some)
        return answer

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _count_waiting(self) -> int:
        return sum(len(texts) for texts, _ in self._waiting)

    def _gather(self) -> list[tuple[list[str], Future[Embedded]]]:
        """The requests that have waited longest: this batch's share of all."""
        waiting = 0
        for _ in range(_MOST_GATHERINGS):
            before, waiting = waiting, self._count_waiting()
            if waiting == before or waiting >= _FEWEST_TEXTS:
                break
            time.sleep(_GATHERING_SECONDS)
        batch, room = [], min(max(waiting // _BATCHES_AT_ONCE, _FEWEST_TEXTS), _MOST_TEXTS)
        with self._queueing:
            while self._waiting and room > 0:
                texts, answer = self._waiting.pop(0)
                if answer.set_running_or_notify_cancel():
                    batch.append((texts, answer))
                    room -= len(texts)
        return batch

    def _answer_some(self) -> None:
        with self._gathering:
            batch = self._gather()
        texts = [text for own, _ in batch for text in own]
        if not batch:
            return
        try:
            encoder = self._loaded()
            vectors = encoder.encode(texts)
            tokens = [len(each) for each in encoder.engine.tokenise(texts, encoder.max_tokens)]
        except Exception as error:
            for _, answer in batch:
                answer.set_exception(error)
            return
        # Of a folder, only the last part is any caller's business.
        name = Path(encoder.model).name if Path(encoder.model).is_absolute() else encoder.model
        end = 0
        for own, answer in batch:
            start, end = end, end + len(own)
            answer.set_result(Embedded(vectors[start:end], sum(tokens[start:end]), name))

    def _loaded(self) -> Encoder:
        own = self._room.encoding.encoder()
        with self._loading:
            if self._encoder is None or self._encoder.space != own.space:
                self._encoder = Encoder(own.model)
                _ = self._encoder.engine.tokenizer  # Whole now, and not as a pause under load.
            return self._encoder
