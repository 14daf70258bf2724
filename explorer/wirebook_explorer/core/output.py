"""What every writer of a saved file yields."""

from __future__ import annotations

from typing import TypeAlias

from wirebook_explorer.core.jobs import Progress
from wirebook_explorer.core.problems import Problem

Piece: TypeAlias = bytes | Progress | Problem
"""The file's next bytes, progress, or something that the user must be told about the file.

An error says what the file lacks: a command then exits with 1, and the explorer asks before it
saves. A warning says that something is all there, but is written in an unexpected way.
"""
