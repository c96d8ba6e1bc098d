"""Text from files, and for messages."""

from charset_normalizer import from_bytes

ENCODINGS = ("utf_8", "utf_16", "cp1252")


def decode(content: bytes, encodings: tuple[str, ...] = ENCODINGS) -> str | None:
    # With no text to sample, the first encoding that fits all of the bytes wins. Judged by its
    # looks, Chinese among file names loses to Windows-1252.
    decoded = from_bytes(
        content, steps=1, chunk_size=0, cp_isolation=list(encodings), preemptive_behaviour=False
    ).best()
    return None if decoded is None else str(decoded)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
