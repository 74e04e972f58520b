"""A saved system's Hub model card, written from its run."""

import json
import re
from dataclasses import dataclass
from typing import Any

import huggingface_hub  # whose cards are imported when they are first used

from parmex_dataset import benchmark, catalog
from parmex_metrics import Report
from parmex_metrics.core import LEVELS
from parmex_metrics.report import sections
from parmex_metrics.support import layout

from . import contamination, licences, privacy

__all__ = ["TAGS", "Evaluation", "eval_results", "evaluation_of", "readdressed", "scores_text", "snippet"]

Evaluation = dict[str, Any]  # a system's scores on one split, as its manifest keeps them
TAGS = ["paraphrase-detection", "parmex"]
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


def _models(manifest: dict[str, Any]) -> list[str]:
    return (manifest["model"] or "").split(" + ")


def _lineage(manifest: dict[str, Any], is_fine_tuned: bool) -> dict[str, Any]:
    """The encoder alone, as the Hub takes two base models for a merge."""
    encoder = _models(manifest)[0]
    if not catalog.is_hub_name(encoder) or privacy.is_path(encoder, manifest):
        return {}
    return {"base_model": encoder, "base_model_relation": "finetune" if is_fine_tuned else "adapter"}


def evaluation_of(report: Report, system: str) -> Evaluation:
    return {
        "config": report.data["config"],
        "split": report.data["split"],
        "revision": report.revision,
        "signature": report.signature,
        "warnings": report.warnings,
        "scores": report.systems[system],
    }


def eval_results(evaluations: list[Evaluation], dataset: str) -> list["huggingface_hub.EvalResult"]:
    """With no revision: to the Hub that is a commit. Our hash of the pairs is in the signature."""
    results = []
    for evaluation in evaluations:
        if contamination.is_among(evaluation["warnings"]):  # the Hub would show the figure without the warning
            continue
        config = benchmark.CONFIGS.get(evaluation["config"])
        dataset_type = dataset if config else "custom"
        is_parmex = config and config.is_parmex and evaluation["config"] != "sample"
        dataset_name = "PAR-MEX" if is_parmex else evaluation["config"]
        for measure in ("f1", "f1_low", "f1_high", "accuracy"):
            if measure in evaluation["scores"]:
                result = huggingface_hub.EvalResult(
                    task_type="text-classification",
                    dataset_type=dataset_type,
                    dataset_name=dataset_name,
                    dataset_config=evaluation["config"],
                    dataset_split=evaluation["split"],
                    metric_type=measure,
                    metric_value=round(evaluation["scores"][measure], 4),
                )
                results.append(result)
    return results


def _score_row(title: str, scores: dict[str, Any], suffix: str) -> list[str]:
    row = [title, sections.with_interval(scores, f"f1{suffix}")]
    for level in LEVELS:
        row.append(sections.with_interval(scores, f"f1_{level}{suffix}"))
    return row


def _scores(evaluation: Evaluation) -> list[layout.Block]:
    scores = evaluation["scores"]
    topics = [name.removeprefix("f1_topic_") for name in scores if name.startswith("f1_topic_")]
    rows = [_score_row("All", scores, "")]
    rows += [_score_row(topic, scores, f"_topic_{topic}") for topic in topics]
    title = "F1 with 95% intervals on {config}, {split}".format(**evaluation)
    table = layout.PrintedTable(title, ["Topic", "Both levels", "Low", "High"], rows)
    return [*evaluation["warnings"], table, f"Signature: {evaluation['signature']}"]


def scores_text(evaluations: list[Evaluation]) -> str:
    blocks: list[layout.Block] = []
    for evaluation in evaluations:
        blocks += _scores(evaluation)
    return layout.as_markdown(blocks or ["It was not scored: its data had no held-out split."])


def _quoted(text: str) -> str:
    """A Python literal that cannot close the Markdown fence around it."""
    return json.dumps(text, ensure_ascii=False).replace("`", r"\x60")


def snippet(address: str, in_pipeline: bool = False, **load_options: str | None) -> str:
    path = _quoted(address)
    first, second = map(_quoted, EXAMPLE)
    options = "".join(f", {name}={_quoted(value)}" for name, value in load_options.items() if value)
    code = f"import parmex_baselines\n\nsystem = parmex_baselines.load({path}{options})\n"
    code += f"print(system.score([{first}], [{second}]))\n"
    text = f"```python\n{code}```"
    if in_pipeline:
        code = f'from transformers import pipeline\n\njudge = pipeline("text-classification", model={path})\n'
        code += f'print(judge({{"text": {first}, "text_pair": {second}}}))\n'
        text += f"\n\nOr without parmex:\n\n```python\n{code}```"
    return text


def readdressed(text: str, address: str) -> str:
    """A card's text, with its snippets loading the system from another place."""
    place = r'(?:(?<=system = parmex_baselines.load\()|(?<=pipeline\("text-classification", model=))".*"(?=\))'
    return re.sub(place, lambda _: _quoted(address), text)


def _summary(about: About) -> list[str]:
    summary = [about.method]
    if about.team:
        summary.append(
            f"It follows the system of {about.team} ({about.authors}), as described in {SOURCE}. It is not their code, "
            f"and these are not their scores. Where ours differs: {about.differences}"
        )
    return summary


def _training(manifest: dict[str, Any]) -> list[layout.Block]:
    run = manifest["run"]
    data = run["data"]
    source = data["config"] or "pairs given by the user"
    origin = (
        f"Trained by parmex {manifest['parmex_version']} on {source}: "
        f"{data['pairs']:,} pairs, {data['paraphrases']:,} of them paraphrases (revision {data['revision']}). Text is "
        "put in Unicode NFKC and lower-cased, in training and in use."
    )
    if manifest["system"] == "llm":
        origin = f"Made by parmex {manifest['parmex_version']}, with {data['pairs'] or 'no'} examples in its prompt."
    rows = [[name, str(value)] for name, value in manifest["settings"].items()]
    settings = layout.PrintedTable("", ["Setting", "Value"], rows, 2)
    return [origin, *run.get("notes", []), settings]


def _terms(about: About, manifest: dict[str, Any], licence: licences.Terms) -> list[str]:
    sentences = [licence.text, *licences.data_terms(manifest), *licences.model_terms(_models(manifest))]
    paragraphs = [" ".join(sentences)]
    if about.terms:
        paragraphs.append(about.terms)
    return paragraphs


def model_card(
    about: About, manifest: dict[str, Any], address: str, dataset: str = "parmex"
) -> "huggingface_hub.ModelCard":
    run = manifest["run"]
    is_fine_tuned = "losses" in run  # only a Trainer leaves them
    evaluations = run.get("evaluations", [])
    licence = licences.of_its_files(manifest, is_fine_tuned)
    header = huggingface_hub.ModelCardData(
        language="es",
        license=licence.licence,
        library_name="transformers" if is_fine_tuned else "parmex",
        pipeline_tag="text-classification",
        tags=TAGS,
        datasets=[dataset] if run["data"]["config"] in benchmark.CONFIGS else None,
        model_name=manifest["system"],
        eval_results=eval_results(evaluations, dataset) or None,
        **_lineage(manifest, is_fine_tuned),
    )
    chapters = {
        f"# {manifest['system']}": layout.as_markdown(_summary(about)),
        "## Use": snippet(address, in_pipeline=is_fine_tuned),
        "## Scores": scores_text(evaluations),
        "## Training": layout.as_markdown(_training(manifest)),
        "## Limits": layout.as_markdown([about.limits, about.domain]),
        "## Terms": layout.as_markdown(_terms(about, manifest, licence)),
    }
    body = "\n\n".join(f"{title}\n\n{text}" for title, text in chapters.items())
    return huggingface_hub.ModelCard(f"---\n{header.to_yaml()}\n---\n\n{body}\n")
