"""The choice among the integrator's domains."""

from typing import TYPE_CHECKING

from topics.selection.results import Candidate, DomainState, Selection

if TYPE_CHECKING:
    from topics.selection.selector import Selector

__all__ = ["Candidate", "DomainState", "Selection", "Selector"]


def __getattr__(name: str) -> object:
    """Clients need the results' types without the selector's libraries."""
    if name != "Selector":
        raise AttributeError(name)
    from topics.selection.selector import Selector

    return Selector
