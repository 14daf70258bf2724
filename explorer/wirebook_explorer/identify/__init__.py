"""Which format a file is, and why. Content decides, wherever there is enough of it."""

from wirebook_explorer.identify.identifier import Identifier
from wirebook_explorer.identify.rules import describe_rules

__all__ = ["Identifier", "describe_rules"]
