"""A saved model's scores as text."""

from groovetree.evaluation import Evaluation
from tune.plain_text import aligned, printable
from tune.scoring.metrics import MEASURES


def evaluation_as_text(result: Evaluation) -> str:
    title = f"{result.data}, {result.split}: {result.tracks:,} tracks, {result.windows:,} windows."
    if seen := result.seen_in_training:
        title += f" The model has seen {seen:,} of these tracks, so the scores are too high."
    if unanswered := sum(result.without_class):
        title += f" It names no class for {unanswered:,}, which count as wrong."
    scores = [["score", "value", "95% interval"]] + [
        [measure.heading, f"{score.mean:.3f}", "{:.3f} to {:.3f}".format(*score.interval)]
        for measure in MEASURES
        if (score := result.scores.get(measure.name))
    ]
    heading = "\n".join(map(printable, [title, *result.remarks]))
    if not result.confusion:
        return f"{heading}\n\n{aligned(scores)}"
    rows = zip(result.classes, result.confusion, result.class_f1, strict=True)
    confusion = [["tracks of", *(f"as {name}" for name in result.classes), "F1"]] + [
        [name, *map(str, counts), "" if f1 is None else f"{f1:.3f}"] for name, counts, f1 in rows
    ]
    return "\n\n".join([heading, aligned(scores), aligned(confusion)])
