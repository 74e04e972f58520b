"""The Hub's repositories, and the leaderboard."""

from .entries import add_entry
from .page import build_leaderboard
from .publishing import publish
from .scoring import score
from .submissions import check_submission, submit_entry

__all__ = ["add_entry", "build_leaderboard", "check_submission", "publish", "score", "submit_entry"]
