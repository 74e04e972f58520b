"""The command `publish`."""

from typing import Any

from . import flags, printing
from .flags import Parser

PARTS = ("dataset", "metric", "models", "leaderboard")


def _publish_arguments(parser: Parser) -> None:
    parser.add_argument("--to", required=True, metavar="ORG", help="a user or organisation of the Hub")
    parser.add_argument(
        "--model",
        dest="models",
        action="append",
        metavar="DIR",
        help="a saved system, a transformers or sentence-transformers model, or meaning, rewrite or align; repeat it",
    )
    text = f"publish these alone: {', '.join(PARTS)}"
    parser.add_argument("--only", nargs="+", action="extend", choices=PARTS, metavar="PART", help=text)
    text = "score the models on this config's test split; repeat it (default: a saved system's scores, or official)"
    parser.add_argument("--config", dest="configs", action="append", metavar="C", help=text)
    text = "the Hub dataset under which the models' results are filed (default: ORG/parmex)"
    parser.add_argument("--dataset", metavar="ID", help=text)
    text = "publish your data's name, topics and quoted pairs, and local paths, where a model has them"
    parser.add_argument("--name-data", action="store_true", help=text)
    flags.device(parser)
    parser.add_argument("--public", action="store_true", help="create the repositories as public ones")
    parser.add_argument("--dry-run", metavar="DIR", help="write the repositories here, and upload nothing")
    flags.entries(parser)


def publish(**options: Any) -> None:
    import parmex_hub
    from parmex_metrics.support import layout

    states = parmex_hub.publish(**options)
    rows = [[repository, state] for repository, state in states.items()]
    table = layout.PrintedTable("", ["Repository", "State"], rows, text_columns=2)
    printing.say_safely(table)


def add_to(commands: Any) -> None:
    _publish_arguments(
        flags.command(commands, "publish", "put dataset, metric, models and leaderboard on the Hub", publish)
    )
