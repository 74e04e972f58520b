"""The command's parser.

Each module declares its commands' arguments, and runs each command as one call into the packages, which it imports
only then. An argument's destination is the name of a Python argument, and defaults live there.
"""

from importlib.metadata import version

from . import app, corpus, dedupe, judging, leaderboard, publishing, reuse, scoring, training
from .flags import Parser


def parser() -> Parser:
    root = Parser(prog="parmex", description="Paraphrase detection in Spanish, on PAR-MEX and on your own text.")
    root.add_argument("--version", action="version", version=f"parmex {version('parmex')}")
    commands = root.add_subparsers(required=True, metavar="COMMAND")
    for module in (training, judging, reuse, dedupe, app, scoring, corpus, leaderboard, publishing):
        module.add_to(commands)
    return root
