"""Typed, size-limited messages over a pair of pipes. Never pickles."""

import os
from multiprocessing.connection import Connection
from typing import Any, Literal

import msgspec

from checker.messages import Message

MAX_BYTES = 5_000_000
OUT_OF_MEMORY = 86  # the worker's exit code when it has too little left to say so

# full: Landlock must confine the worker's files. gradescope: as root, file modes may do instead.
Containment = Literal["full", "gradescope", "none"]


class Confine(Message):
    """The first message: where the worker lives, and how it is to confine itself."""

    containment: Containment
    home: str
    memory_mb: int
    parent: int


class Channel:
    def __init__(self, read_fd: int, write_fd: int, incoming: Any) -> None:
        self._reader = Connection(os.dup(read_fd), writable=False)
        self._writer = Connection(os.dup(write_fd), readable=False)
        self._decoder = msgspec.msgpack.Decoder(incoming)

    def send(self, message: msgspec.Struct) -> None:
        self._writer.send_bytes(msgspec.msgpack.encode(message))

    def receive(self) -> Any:
        return self._decoder.decode(self._reader.recv_bytes(MAX_BYTES))

    def close(self) -> None:
        self._reader.close()
        self._writer.close()
