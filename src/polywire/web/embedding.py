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

# Texts of one length share a pass over the weights, so one large batch beats two small ones. A
# second starts only beside one that takes long, and callers just answered get a moment to return.
_BATCHES_AT_ONCE, _PATIENCE_SECONDS = 2, 2.0
_GATHERING_SECONDS, _MOST_GATHERINGS = 0.003, 10
_TEXTS_A_BATCH = 1024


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
        self._turn = threading.Lock()
        self._waiting: list[tuple[list[str], Future[Embedded]]] = []
        self._threads = ThreadPoolExecutor(_BATCHES_AT_ONCE)

    def submit(self, texts: list[str]) -> Future[Embedded]:
        answer: Future[Embedded] = Future()
        with self._queueing:
            if len(texts) + sum(len(at) for at, _ in self._waiting) > limits.WAITING_EMBEDDINGS:
                raise too_busy("too many texts are waiting", 5)
            self._waiting.append((texts, answer))
        self._threads.submit(self._take_turn)
        return answer

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _take_turn(self) -> None:
        is_alone = self._turn.acquire(timeout=_PATIENCE_SECONDS)
        try:
            gathered = 0
            for _ in range(_MOST_GATHERINGS):
                if len(self._waiting) == gathered:
                    break
                gathered = len(self._waiting)
                time.sleep(_GATHERING_SECONDS)
            self._answer_some()
        finally:
            if is_alone:
                self._turn.release()

    def _answer_some(self) -> None:
        batch: list[tuple[list[str], Future[Embedded]]] = []
        texts: list[str] = []
        with self._queueing:
            while self._waiting and len(texts) < _TEXTS_A_BATCH:
                own, answer = self._waiting.pop(0)
                if answer.set_running_or_notify_cancel():
                    batch.append((own, answer))
                    texts += own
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
        shared = self._room.encoding.encoder()
        with self._loading:
            if self._encoder is None or self._encoder.engine is not shared.engine:
                self._encoder = Encoder(shared.model)
                self._encoder.engine = shared.engine  # One tokenizer: LaBSE's takes 130 MB.
            return self._encoder
