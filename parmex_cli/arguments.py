"""The command's arguments. Each one's destination is the name of a Python argument, and defaults live there."""

import argparse
from importlib.metadata import version
from typing import Any

SYSTEMS = "a system such as meaning, rewrite, tfidf, lexical, align, beto, tage, tu-par, gan-bert, abu, frscic or uc3m"
MODEL = "meaning, rewrite, a saved system's folder, or a pair classifier or sentence encoder (folder or Hub id)"
CONFIG = "a config, a folder that `build` wrote, or a Hub dataset as ORG/NAME[:SUBSET] (default: official)"
ROLES = "id, sentence1, sentence2, label, probability, topic, level"
REPORT_FORMATS = ("text", "json", "csv", "markdown", "latex", "latex-table", "html")
Parser = argparse.ArgumentParser


class _Assignments(argparse.Action):
    def __call__(self, parser: Parser, namespace: argparse.Namespace, values: Any, option_string: Any = None) -> None:
        name, equals, value = values.partition("=")
        if not (name and equals and value):
            parser.error(f"{option_string} takes {self.metavar}, not {values!r}")
        earlier = getattr(namespace, self.dest) or {}
        setattr(namespace, self.dest, {**earlier, name: value})


def shares(text: str) -> list[float]:
    return [float(share) for share in text.split(",")]


def _columns(parser: Parser, flag: str = "--column", of: str = "the file", roles: str = ROLES) -> None:
    text = f"the name or number of a column of {of}; roles: {roles}"
    destination = flag.removeprefix("--").replace("-", "_") + "s"
    parser.add_argument(flag, dest=destination, action=_Assignments, metavar="ROLE=NAME", help=text)


def _corpus(parser: Parser) -> Any:
    """Returns the group of whatever may stand in place of a split."""
    parser.add_argument("--config", metavar="C", help=CONFIG)
    instead_of_split = parser.add_mutually_exclusive_group()
    instead_of_split.add_argument("--split", metavar="S", help="default: test")
    return instead_of_split


def _device(parser: Parser, with_positive_label: bool = True) -> None:
    parser.add_argument("--device", help="cpu, cuda, cuda:1, mps... (default: a GPU if there is one)")
    if with_positive_label:
        parser.add_argument("--positive-label", metavar="LABEL", help="the classifier's class for paraphrases")


def _fast(parser: Parser) -> None:
    parser.add_argument("--fast", action="store_true", help="run meaning or rewrite without the inference model")


def _model(parser: Parser) -> None:
    parser.add_argument("model", metavar="MODEL", help=MODEL)
    parser.add_argument("--backend", choices=("torch", "onnx"), help="onnx runs align in ONNX Runtime, on a CPU")
    _fast(parser)


def _settings(parser: Parser) -> None:
    parser.add_argument("--model", metavar="ID", help="the pretrained encoder: a Hub id or a folder")
    parser.add_argument("--epochs", type=float, help="of fine-tuning (default: the system's own)")
    parser.add_argument("--learning-rate", type=float, help="of fine-tuning (default: the system's own)")
    parser.add_argument("--batch-size", type=int, help="of fine-tuning, over all processes (default: 16)")
    parser.add_argument("--set", dest="settings", action=_Assignments, metavar="NAME=VALUE", help="any other setting")


def _report(parser: Parser) -> None:
    parser.add_argument("--format", choices=REPORT_FORMATS, help="default: text")
    parser.add_argument("--label", help="of the table that --format latex-table writes (default: tab:parmex)")
    parser.add_argument("--plot", metavar="FILE", help="draw the results as .png, .svg or .pdf")


def _threshold(parser: Parser) -> None:
    parser.add_argument("--threshold", type=float, help="the least probability of a paraphrase (default: 0.5)")


def _run(parser: Parser) -> None:
    instead_of_split = _corpus(parser)
    instead_of_split.add_argument("--folds", type=int, metavar="K", help="cross-validate on the train split")
    text = f"{SYSTEMS}, to train; or a folder or Hub id, to load; repeat it (default: tfidf and lexical)"
    parser.add_argument("--system", dest="systems", action="append", metavar="S", help=text)
    parser.add_argument("--out", metavar="DIR", help="keep the systems, predictions and report here")
    parser.add_argument("--seed", type=int, help="of the random choices (default: 0)")
    _report(parser)
    _settings(parser)
    _device(parser)


def _export(parser: Parser) -> None:
    parser.add_argument("out", nargs="?", metavar="DIR", help="default: ./parmex")
    parser.add_argument("--config", dest="configs", action="append", metavar="C", help="only this config; repeat it")


def _build(parser: Parser) -> None:
    parser.add_argument("documents", metavar="DOCS", help="a folder for each topic: original.txt, low/ and high/")
    parser.add_argument("--out", required=True, metavar="DIR", help="a new folder, or one that this command wrote")
    parser.add_argument("--negatives", type=float, metavar="N", help="sample N for each paraphrase (default: all)")
    parser.add_argument("--cross-topic", action="store_true", help="take negatives from other topics too")
    parser.add_argument("--split-by", choices=("line", "topic"), help="default: line")
    parser.add_argument("--shares", type=shares, help="of train, validation and test (default: 70,10,20)")
    parser.add_argument("--seed", type=int, help="of the random choices (default: 0)")
    parser.add_argument("--skip-faults", action="store_true", help="leave faulty files out instead of stopping")


def _audit(parser: Parser) -> None:
    parser.add_argument("config", nargs="?", metavar="CORPUS", help="a config, a built corpus or a file of pairs")
    parser.add_argument("--format", choices=("text", "json", "markdown"), help="default: text")
    _columns(parser)


def _train(parser: Parser) -> None:
    parser.add_argument("system", nargs="?", metavar="SYSTEM", help=SYSTEMS)
    text = "adapt this saved or shipped system, instead of starting afresh"
    parser.add_argument("--from", dest="from_model", metavar="MODEL", help=text)
    parser.add_argument("--out", required=True, metavar="DIR", help="a new folder, or one that this command wrote")
    parser.add_argument("--config", metavar="C", help=CONFIG)
    parser.add_argument("--data", metavar="FILE", help="labelled pairs of your own, instead of a config")
    parser.add_argument("--seed", dest="seeds", type=int, action="append", metavar="N", help="repeat for several runs")
    _columns(parser)
    _settings(parser)
    _device(parser, with_positive_label=False)


def _predict(parser: Parser) -> None:
    _model(parser)
    parser.add_argument("file", nargs="?", metavar="FILE", help="pairs of your own, instead of a split")
    _corpus(parser)
    text = ".csv, .tsv, .jsonl, .json, .parquet, .xlsx, or .txt for the task's format (default: CSV, printed)"
    parser.add_argument("--out", metavar="FILE", help=text)
    parser.add_argument("--skip-empty", action="store_true", help="leave rows with an empty sentence unjudged")
    _threshold(parser)
    _columns(parser)
    _device(parser)


def _compare(parser: Parser) -> None:
    _model(parser)
    parser.add_argument("sentences", nargs=2, metavar="SENTENCE", help="two of them, each in quotes")
    _threshold(parser)
    _device(parser)


def _mine(parser: Parser) -> None:
    _model(parser)
    parser.add_argument("first", metavar="A", help="a file, or a folder or zip of them")
    parser.add_argument("second", nargs="?", metavar="B", help="another, to look between the two")
    parser.add_argument("--out", metavar="FILE", help="the pairs of sentences (default: CSV, printed)")
    parser.add_argument("--documents", metavar="FILE", help="the pairs of files, by the share of sentences that match")
    parser.add_argument("--prose", action="store_true", help="split running text (default: one sentence a line)")
    _threshold(parser)
    parser.add_argument("--neighbours", type=int, help="the most candidates for a sentence (default: 20)")
    _device(parser)


def _reuse(parser: Parser) -> None:
    text = "a folder, a zip or files: Word, PDF, ODT, HTML, Markdown or text"
    parser.add_argument("documents", nargs="+", metavar="DOCS", help=text)
    text = "what they may have been taken from; they are always compared with each other too"
    parser.add_argument("--sources", nargs="+", action="extend", metavar="DOCS", help=text)
    text = "text that every document was given, to set aside; repeat it"
    parser.add_argument("--template", action="append", metavar="FILE", help=text)
    parser.add_argument("--out", required=True, metavar="DIR", help="the folder of the report")
    parser.add_argument("--model", metavar="MODEL", help=f"{MODEL} (default: rewrite)")
    _fast(parser)
    _device(parser)


def _dedupe(parser: Parser) -> None:
    parser.add_argument("texts", metavar="FILE", help="a table, or a .txt file with a text on each line")
    parser.add_argument("--against", metavar="FILE", help="mark only the rows that repeat one of this file's")
    text = ".csv, .tsv, .jsonl, .json, .parquet or .xlsx (default: CSV, printed)"
    parser.add_argument("--out", metavar="FILE", help=text)
    parser.add_argument("--drop", action="store_true", help="write only the kept rows")
    _columns(parser, roles="text")
    _columns(parser, "--against-column", "the other file, if it differs", "text")
    parser.add_argument("--model", metavar="MODEL", help=f"{MODEL} (default: meaning)")
    _fast(parser)
    parser.add_argument("--threshold", type=float, help="the least probability of a repeat (default: 0.5)")
    _device(parser)


def _score(parser: Parser) -> None:
    text = "one prediction file for each system, or the name of one whose predictions parmex stores, such as align"
    parser.add_argument("files", nargs="+", metavar="FILE", help=text)
    _corpus(parser)
    parser.add_argument("--gold", metavar="FILE", help="labels of your own, instead of a split")
    _report(parser)
    parser.add_argument("--threshold", type=float, help="cut probabilities here, even where a file has labels")
    parser.add_argument("--best-threshold", action="store_true", help="report the threshold with the best F1")
    parser.add_argument("--precision", type=float, metavar="P", help="report the threshold that reaches this precision")
    parser.add_argument("--resamples", type=int, help="default: 10000")
    parser.add_argument("--seed", type=int, help="of the random choices (default: 0)")
    text = "systems whose MPA, CFD and vote to report; repeat it"
    parser.add_argument("--group", dest="groups", action=_Assignments, metavar="NAME=A,B", help=text)
    parser.add_argument("--errors", metavar="FILE", help="write each system's errors, the most confident first")
    parser.add_argument("--shared-errors", metavar="FILE", help="write the pairs that every system gets wrong")
    _columns(parser, of="the predictions")
    _columns(parser, "--gold-column", "the gold file")


def _entry(parser: Parser) -> None:
    parser.add_argument("file", metavar="FILE", help="predictions for the config's whole test split")
    parser.add_argument("--name", required=True, help="the system's name on the page")
    parser.add_argument("--author", required=True, help="who made it")
    text = "pair: each pair judged alone; file: the test file used as a whole; documents: the source documents used"
    parser.add_argument("--track", required=True, choices=("pair", "file", "documents"), help=text)
    parser.add_argument("--model", help="the pretrained model that was actually used")
    parser.add_argument("--description", help="one line about it")
    parser.add_argument("--url", help="an http(s) link to the code or paper")
    parser.add_argument("--config", metavar="C", help="default: official")
    _columns(parser)


def _entries(parser: Parser) -> None:
    parser.add_argument("--entries", metavar="DIR", help="the folder of entries (default: ./entries)")


def _leaderboard(parser: Parser) -> None:
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    add = _command(actions, "add", "check a prediction file and store it as an entry", "add_entry")
    _entry(add)
    _entries(add)
    add.add_argument("--replace", action="store_true", help="replace another entry of this name")
    submit = _command(actions, "submit", "send an entry to a leaderboard as a Hub pull request", "submit_entry")
    _entry(submit)
    submit.add_argument("--to", required=True, metavar="ORG", help="the owner of the leaderboard")
    submit.add_argument("--dry-run", action="store_true", help="check and score the predictions, and send nothing")
    check = _command(actions, "check", "check a pull request, and score its entries", "check_submission")
    check.add_argument("number", type=int, metavar="NUMBER", help="of the pull request")
    check.add_argument("--to", required=True, metavar="ORG", help="the owner of the leaderboard")
    build = _command(actions, "build", "score every entry and write the static page", "build_leaderboard")
    build.add_argument("--out", required=True, metavar="DIR", help="a new folder, or one that this command wrote")
    build.add_argument("--to", metavar="ORG", help="the owner that the page tells readers to submit to")
    _entries(build)


def _publish(parser: Parser) -> None:
    parser.add_argument("--to", required=True, metavar="ORG", help="a user or organisation of the Hub")
    parser.add_argument(
        "--model",
        dest="models",
        action="append",
        metavar="DIR",
        help="a saved system, or meaning, rewrite or align; repeat it",
    )
    parser.add_argument("--public", action="store_true", help="create the repositories as public ones")
    parser.add_argument("--dry-run", metavar="DIR", help="write the repositories here, and upload nothing")
    _entries(parser)


def _command(commands: Any, name: str, text: str, function: str | None = None) -> Parser:
    sentence = f"{text[0].upper()}{text[1:]}."
    command: Parser = commands.add_parser(name, help=text, description=sentence, allow_abbrev=False)
    command.set_defaults(command=function or name)
    return command


def parser() -> Parser:
    root = Parser(prog="parmex", description="Paraphrase detection in Spanish, on PAR-MEX and on your own text.")
    root.add_argument("--version", action="version", version=f"parmex {version('parmex')}")
    commands = root.add_subparsers(required=True, metavar="COMMAND")
    _run(_command(commands, "run", "get the corpus, train systems and report their scores"))
    _compare(_command(commands, "compare", "judge two sentences, and show the words behind it"))
    _predict(_command(commands, "predict", "judge every pair of a file or a split"))
    _reuse(_command(commands, "reuse", "check documents for copied and paraphrased passages, and write a report"))
    _dedupe(_command(commands, "dedupe", "group the rows of a table that mean the same, and keep one of each"))
    _mine(_command(commands, "mine", "find paraphrases in text files"))
    _train(_command(commands, "train", "train a system, and save it with its card"))
    _score(_command(commands, "score", "score prediction files, with intervals and tests"))
    _build(_command(commands, "build", "make a corpus of pairs from your own documents"))
    _audit(_command(commands, "audit", "find duplicates, conflicts, leaks and shortcuts"))
    _export(_command(commands, "export", "write the dataset as a folder for load_dataset"))
    _leaderboard(_command(commands, "leaderboard", "add, submit and check entries, and build the page"))
    _publish(_command(commands, "publish", "put dataset, metric, models and leaderboard on the Hub"))
    return root
