"""The choice among the integrator's domains."""

from topics.selection.results import Candidate, DomainState, Selection
from topics.selection.selector import Selector

__all__ = ["Candidate", "DomainState", "Selection", "Selector"]
