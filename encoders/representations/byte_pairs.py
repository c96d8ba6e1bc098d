"""Byte pair encoding of tokens, with the library that MidiTok uses. No merge crosses a bar line."""

import json
from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np

from encoders.encoder import Encoded
from encoders.errors import UsageError

_FIRST_LETTER = 0x10000  # the library merges text, so each token is a letter from here on


def learn_merges(tracks: Sequence[Encoded], plain: int, vocabulary: int) -> np.ndarray:
    """(merges, 2) ids. The first `plain` ids are the tokens', and each new token takes the next."""
    from tokenizers import Tokenizer, models, trainers

    if vocabulary <= plain:
        raise UsageError(f"bpe is the whole vocabulary's size; make it more than {plain}")
    tokenizer = Tokenizer(models.BPE())
    trainer = trainers.BpeTrainer(
        vocab_size=vocabulary, initial_alphabet=_letters(plain), show_progress=False
    )
    tokenizer.train_from_iterator(chain.from_iterable(map(_bars, tracks)), trainer)
    model = json.loads(tokenizer.to_str())["model"]
    ids = [[model["vocab"][part] for part in merge] for merge in model["merges"]]
    return np.array(ids, np.int32).reshape(-1, 2)


class BytePairs:
    def __init__(self, merges: np.ndarray, plain: int) -> None:
        from tokenizers import Tokenizer, models

        words, pairs = _letters(plain), []
        ids = {word: number for number, word in enumerate(words)}
        for first, second in merges.tolist():
            pairs.append((words[first], words[second]))
            if (word := words[first] + words[second]) not in ids:
                ids[word] = len(words)
                words.append(word)
        self.vocabulary = len(words)
        self._tokenizer = Tokenizer(models.BPE(ids, pairs))

    def merged(self, track: Encoded) -> Encoded:
        bars = [self._tokenizer.encode(bar).ids for bar in _bars(track)]
        starts = np.cumsum([0, *map(len, bars)])
        return Encoded(np.fromiter(chain.from_iterable(bars), np.int32), starts)


def _letters(count: int) -> list[str]:
    return [chr(_FIRST_LETTER + number) for number in range(count)]


def _bars(track: Encoded) -> list[str]:
    text = (track.values + _FIRST_LETTER).astype("<u4").tobytes().decode("utf-32-le")
    return [text[start:end] for start, end in pairwise(track.bar_starts.tolist())]
