"""From the scores of a group's domains to those that are selected, in the light of the dialog."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kb_cache.encoder import Vectors

THRESHOLD = 0.29  # the score that selects a domain, before its background is added
BACKGROUND = 0.7
# The current domain's head start: always a little, and enough to win when the turn is surely a follow-up.
STAY, FOLLOW_UP, FOLLOW_UP_AT, FOLLOW_UP_WIDTH = 0.08, 0.5, 0.0, 1.5
# A clause selects a further domain if it is this far above the threshold, and above those selected.
CLAUSE_ABOVE, CLAUSE_LEAD = 0.03, 0.15
RANK = 0


@dataclass(frozen=True, slots=True)
class Choice:
    margins: Vectors  # of each domain; above zero it fits
    selected: dict[int, int]  # each selected domain, and the row of the clause that selected it
    kept: bool  # whether only the dialog speaks for the first of them


def choose(
    scores: Vectors, backgrounds: Vectors, free: NDArray[np.bool_], current: list[int], follows_up: float
) -> Choice:
    """`scores` has a row for the utterance and for each clause. Only `free` domains can be selected."""
    margins = scores - RANK * backgrounds
    margins -= THRESHOLD + (BACKGROUND - RANK) * backgrounds[scores[0].argmax()]
    open_to = np.where(free, margins, -np.inf)
    alone = int(open_to[0].argmax()) if open_to[0].max() > 0 else None
    certainty = 0.5 + 0.5 * math.tanh((follows_up - FOLLOW_UP_AT) / FOLLOW_UP_WIDTH / 2)
    for table in (margins, open_to):
        table[0, current] += STAY + FOLLOW_UP * certainty
    best = int(open_to[0].argmax())
    selected = {best: 0} if open_to[0, best] > 0 else {}
    for row, clause in enumerate(open_to[1:], 1):
        other = int(clause.argmax())
        if clause[other] > max([CLAUSE_ABOVE, *(clause[domain] + CLAUSE_LEAD for domain in selected)]):
            selected[other] = row
            margins[0, other] = (
                min(clause[other], margins[0, best] - 1e-3) if 0 in selected.values() else clause[other]
            )
    return Choice(margins[0], selected, kept=best in selected and best != alone)
