"""The command `app`."""

from typing import Any

from . import flags


def app(**options: Any) -> None:
    import parmex_app

    parmex_app.serve(**options)


def add_to(commands: Any) -> None:
    parser = flags.command(commands, "app", "check a class, clean a table or compare two texts, in the browser", app)
    parser.add_argument("--port", type=int, help="on 127.0.0.1 (default: a free one)")
    parser.add_argument("--no-browser", dest="open_browser", action="store_false", help="only print the address")
    parser.add_argument("--max-megabytes", type=int, metavar="N", help="of one uploaded file (default: 500)")
