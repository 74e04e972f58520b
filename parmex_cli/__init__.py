"""The `parmex` command. Nothing heavy is imported until the arguments are known to be good."""

import logging
import os
import sys
from collections.abc import Sequence

from .arguments import parser

__all__ = ["main"]

BAD_INPUT, INTERRUPTED, CLOSED_PIPE = 2, 130, 141


def _printable(message: str) -> str:
    from parmex_metrics.support.escaping import terminal

    return "\n".join(map(terminal, message.split("\n")))


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        if os.environ.get("RANK", "0") == "0":
            tqdm.write(prefix + _printable(record.getMessage()), file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the `parmex` command.

    Args:
        arguments: What follows `parmex`. By default, those of this process.

    Returns:
        The exit code: 0, or 2 for bad input, 130 for an interruption and 141 for a closed pipe.

    Raises:
        SystemExit: For --help and --version, and for arguments that do not parse.
    """
    options = vars(parser().parse_args(arguments))
    os.environ.setdefault("HF_DATASETS_DISABLE_PROGRESS_BARS", "1")
    logger, handler = logging.getLogger("parmex"), _Messages()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        from parmex_metrics import ParmexError

        from . import commands

        try:
            command = getattr(commands, options.pop("command"))
            command(**{name: value for name, value in options.items() if value is not None})
            sys.stdout.flush()
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again as it exits
            return CLOSED_PIPE
        except (ParmexError, OSError, UnicodeEncodeError) as error:
            print(f"parmex: {_printable(str(error))}", file=sys.stderr)
            return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    finally:
        logger.removeHandler(handler)
    return 0
