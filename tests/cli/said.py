"""Reading what `pmux why` says."""
import re

from causes import CAUSES, run_planted


def opening(text):
    """The first 12 lines, as one."""
    return " ".join(" ".join(text.splitlines()[:12]).split())


def check(user, cause, setting):
    said = opening(run_planted([*user, "pmux", "why"], cause, setting))
    assert re.search(rf"{CAUSES[cause].node} took [\d.]+ m?s, [\d.]+% of the", said), said
    assert re.search(rf"is in {CAUSES[cause].function}\b", said), said
