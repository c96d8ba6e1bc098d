"""What a race's results mean, in plain words. Every choice in it goes by the validation split."""

import math
import shlex
from typing import Any

from scipy.special import stdtrit

from datamodules.inspection.findings import warnings

Entry = dict[str, Any]
SCORE = "validation_f1"
SMALL_GAIN = 0.03


def recommend(results: dict[str, Any]) -> list[str]:
    winner, *others = results["results"]
    rivals = [entry for entry in others if entry["data_fraction"] == winner["data_fraction"]]
    test, heats = winner["scores"]["test_f1"], results["heats"]
    lines = [
        f"Use {winner['name']}. It has the best validation F1, {_score(winner)}. "
        f"On the test tracks, which chose nothing, it scores {test['mean']:.2f} "
        f"(95% interval {test['interval'][0]:.2f} to {test['interval'][1]:.2f})."
    ]
    behind = [entry["name"] for entry in rivals if gap(entry, winner)[1] < 0]
    if level := [entry["name"] for entry in rivals if entry["name"] not in behind]:
        lines.append(f"This data can't tell it apart from {', '.join(level)}.")
    if behind:
        lines.append(f"It is clearly better than {', '.join(behind)}.")
    if len(heats) > len(rivals) + 1:
        lines.append(
            f"The rest of the {len(heats)} models dropped out after one short run. That favours "
            "fast learners; a larger budget, such as --set minutes=30, gives others a chance."
        )
    lines += [_yardstick(entry, winner) for entry in results["baselines"]]
    lines += [_more_data(entry, winner) for entry in others if entry not in rivals]
    command = shlex.join(["groovetree", "predict", "--model", winner["model"]])
    return [*lines, *warnings(results["findings"]), f"To use it: {command} FILE..."]


def gap(entry: Entry, winner: Entry) -> tuple[float, float]:
    """The paired interval of a score minus the winner's, widened by the luck of their seeds.

    A winner is picked for its mean over a few seeds, so that luck is on its side.
    """
    paired, scores = entry["minus_first"][SCORE], [e["scores"][SCORE] for e in (entry, winner)]
    error = math.sqrt(sum(score["std"] ** 2 / score["runs"] for score in scores))
    seeds = error * stdtrit(max(sum(score["runs"] - 1 for score in scores), 1), 0.975)
    middle, (low, high) = paired["difference"], paired["interval"]
    return middle - math.hypot(middle - low, seeds), middle + math.hypot(high - middle, seeds)


def _score(entry: Entry) -> str:
    return f"{entry['scores'][SCORE]['mean']:.2f}"


def _yardstick(entry: Entry, winner: Entry) -> str:
    low, high = gap(entry, winner)
    relation = "clearly worse than" if low > 0 else "not clearly different from"
    relation = "clearly better than" if high < 0 else relation
    return f"It is {relation} the {entry['name']} (validation F1 {_score(entry)})."


def _more_data(half: Entry, winner: Entry) -> str:
    low, high = gap(half, winner)
    if high < 0:
        verdict = "More data would probably help"
    elif low > -SMALL_GAIN:
        verdict = "More data of the same kind would probably help little at this budget"
    else:
        verdict = "It is unclear whether more data would help"
    return (
        f"{verdict}: with half of the training tracks, its validation F1 changes by "
        f"{half['minus_first'][SCORE]['difference']:+.2f} (95% interval {low:+.2f} to {high:+.2f})."
    )
