"""What a race's results mean, in plain words. Every choice in it goes by the validation split."""

import shlex
from typing import Any

from tune.findings import warnings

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
    if level := [e["name"] for e in rivals if e["minus_first"][SCORE]["verdict"] != "worse"]:
        lines.append(f"This data can't tell it apart from {', '.join(level)}.")
    if behind := [e["name"] for e in rivals if e["name"] not in level]:
        lines.append(f"It is clearly better than {', '.join(behind)}.")
    if len(heats) > len(rivals) + 1:
        lines.append(
            f"The rest of the {len(heats)} models dropped out after one short run. That favours "
            "fast learners; a larger budget, such as --set minutes=30, gives others a chance."
        )
    lines += [_yardstick(entry) for entry in results["baselines"]]
    lines += [_more_data(entry) for entry in others if entry not in rivals]
    command = shlex.join(["groovetree", "predict", "--model", winner["model"]])
    return [*lines, *warnings(results["findings"]), f"To use it: {command} FILE..."]


def _score(entry: dict[str, Any]) -> str:
    return f"{entry['scores'][SCORE]['mean']:.2f}"


def _yardstick(entry: dict[str, Any]) -> str:
    relation = {"worse": "clearly better than", "better": "clearly worse than"}.get(
        entry["minus_first"][SCORE]["verdict"], "not clearly different from"
    )
    return f"It is {relation} the {entry['name']} (validation F1 {_score(entry)})."


def _more_data(half: dict[str, Any]) -> str:
    paired = half["minus_first"][SCORE]
    low, high = paired["interval"]
    if paired["verdict"] == "worse":
        verdict = "More data would probably help"
    elif low > -SMALL_GAIN:
        verdict = "More data of the same kind would probably help little at this budget"
    else:
        verdict = "There are too few tracks to tell whether more data would help"
    return (
        f"{verdict}: with half of the training tracks, its validation F1 changes by "
        f"{paired['difference']:+.2f} (95% interval {low:+.2f} to {high:+.2f})."
    )
