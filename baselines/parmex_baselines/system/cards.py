"""A saved system's Hub model card, written from its run."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from huggingface_hub import EvalResult, ModelCard, ModelCardData

from parmex_dataset.benchmark import CONFIGS
from parmex_dataset.catalog import is_hub_name
from parmex_metrics.core import LEVELS
from parmex_metrics.report import sections
from parmex_metrics.support import layout

EXAMPLE = ("El museo abre a las nueve.", "A las nueve abre sus puertas el museo.")
OVERLAP_LIMIT = (
    "Every negative of PAR-MEX is a different sentence, so a system trained on it alone takes a near copy for a "
    "paraphrase even where a negation, a number or a swapped role changes the meaning."
)
DOMAIN_LIMIT = (
    "PAR-MEX is Mexican Spanish on seven food topics, and about a fifth of its pairs are paraphrases. On other text, "
    "or another share of paraphrases, check the threshold on pairs of your own."
)
SOURCE = 'Bel-Enguix et al. (2022), "Overview of PAR-MEX at Iberlef 2022: Paraphrase Detection in Spanish Shared Task"'


@dataclass(frozen=True)
class About:
    method: str
    team: str | None = None  # as the published scores name it
    authors: str | None = None
    differences: str | None = None
    limits: str = OVERLAP_LIMIT
    domain: str = DOMAIN_LIMIT
    terms: str | None = None  # of use, where what it learnt from has any


def _is_hub_id(name: str, manifest: dict[str, Any]) -> bool:
    """A folder such as models/bert looks like one, but has a hash of its weights for a revision."""
    revision = manifest["revisions"].get(name)
    is_folder = revision.startswith("sha256:") if revision else os.path.isdir(name)  # noqa: PTH112  (it never raises)
    return is_hub_name(name) and not is_folder


def _base_model(manifest: dict[str, Any]) -> str | list[str] | None:
    names = [name for name in (manifest["model"] or "").split(" + ") if _is_hub_id(name, manifest)]
    return names if len(names) > 1 else next(iter(names), None)


def _eval_results(evaluations: list[dict[str, Any]], dataset: str) -> Iterator[EvalResult]:
    for evaluation in evaluations:
        ours = CONFIGS.get(evaluation["config"])
        for measure in ("f1", "f1_low", "f1_high", "accuracy"):
            if measure in evaluation["scores"]:
                yield EvalResult(
                    task_type="text-classification",
                    dataset_type=dataset if ours else "custom",
                    dataset_name="PAR-MEX" if ours and ours.is_parmex else evaluation["config"],
                    dataset_config=evaluation["config"],
                    dataset_split=evaluation["split"],
                    dataset_revision=evaluation["revision"],
                    metric_type=measure,
                    metric_value=round(evaluation["scores"][measure], 4),
                )


def _scores(evaluation: dict[str, Any]) -> list[layout.Block]:
    scores = evaluation["scores"]
    topics = [name.removeprefix("f1_topic_") for name in scores if name.startswith("f1_topic_")]
    levels = ["", *(f"_{level}" for level in LEVELS)]
    rows = [
        [name, *(sections.with_interval(scores, f"f1{level}{suffix}") for level in levels)]
        for name, suffix in [("All", ""), *((topic, f"_topic_{topic}") for topic in topics)]
    ]
    title = "F1 with 95% intervals on {config}, {split}".format(**evaluation)
    table = layout.PrintedTable(title, ["Topic", "Both levels", "Low", "High"], rows)
    return [*evaluation["warnings"], table, f"Signature: {evaluation['signature']}"]


def _snippet(address: str, in_pipeline: bool) -> str:
    path, first, second = (json.dumps(text, ensure_ascii=False).replace("`", r"\x60") for text in (address, *EXAMPLE))
    code = f"import parmex_baselines\n\nsystem = parmex_baselines.load({path})\n"
    code += f"print(system.score([{first}], [{second}]))\n"
    text = f"```python\n{code}```"
    if in_pipeline:
        code = f'from transformers import pipeline\n\njudge = pipeline("text-classification", model={path})\n'
        code += f'print(judge({{"text": {first}, "text_pair": {second}}}))\n'
        text += f"\n\nOr without parmex:\n\n```python\n{code}```"
    return text


def model_card(about: About, manifest: dict[str, Any], address: str, dataset: str = "parmex") -> ModelCard:
    run, settings = manifest["run"], manifest["settings"]
    in_pipeline = "losses" in run  # only a Trainer leaves them
    data, evaluations = run["data"], run.get("evaluations", [])
    header = ModelCardData(
        language="es",
        library_name="transformers" if in_pipeline else "parmex",
        pipeline_tag="text-classification",
        tags=["paraphrase-detection", "parmex"],
        base_model=_base_model(manifest),
        datasets=[dataset] if data["config"] in CONFIGS else None,
        model_name=manifest["system"],
        eval_results=list(_eval_results(evaluations, dataset)) or None,
    )
    summary = [about.method]
    if about.team:
        summary.append(
            f"It follows the system of {about.team} ({about.authors}), as described in {SOURCE}. It is not their code, "
            f"and these are not their scores. Where ours differs: {about.differences}"
        )
    training: list[layout.Block] = [
        f"Trained by parmex {manifest['parmex_version']} on {data['config'] or 'pairs given by the user'}: "
        f"{data['pairs']:,} pairs, {data['paraphrases']:,} of them paraphrases (revision {data['revision']}). Text is "
        "put in Unicode NFKC and lower-cased, in training and in use.",
        *run.get("notes", []),
        layout.PrintedTable("", ["Setting", "Value"], [[name, str(value)] for name, value in settings.items()], 2),
    ]
    scores = [block for evaluation in evaluations for block in _scores(evaluation)]
    chapters = {
        f"# {manifest['system']}": layout.as_markdown(summary),
        "## Use": _snippet(address, in_pipeline),
        "## Scores": layout.as_markdown(scores or ["It was not scored: its data had no held-out split."]),
        "## Training": layout.as_markdown(training),
        "## Limits": layout.as_markdown([about.limits, about.domain]),
    }
    chapters |= {"## Terms": layout.as_markdown([about.terms])} if about.terms else {}
    body = "\n\n".join(f"{title}\n\n{text}" for title, text in chapters.items())
    return ModelCard(f"---\n{header.to_yaml()}\n---\n\n{body}\n")
