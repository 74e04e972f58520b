"""The system `llm`, against a server that misbehaves to order. test_llm_for_real.py has a real model."""

import io
import json
import math
import pickle
import re
import stat
from threading import Event

import pandas as pd
import pytest
from chat_server import ChatServer, completion, failure
from hypothesis import given
from hypothesis import strategies as st

import parmex_baselines
from conftest import free_port, python
from parmex_baselines.benchmark.llm import cache, endpoint, prompts, replies
from parmex_baselines.system import Context
from parmex_metrics import ParmexError

KEY = "sk-made-up-0123456789"
TOKEN = "hf_madeUpToken0123456789"


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("PARMEX_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    monkeypatch.delenv("PARMEX_API_KEY", raising=False)
    with ChatServer() as server:
        yield server


@pytest.fixture
def pauses(monkeypatch):
    seconds = []

    class Impatient(Event):
        def wait(self, timeout):
            seconds.append(timeout)
            return self.is_set()

    monkeypatch.setattr(endpoint, "Event", Impatient)
    return seconds


def llm(server, **settings):
    return parmex_baselines.create("llm", model="chat", endpoint=server.url, **settings)


def run_flags(server):
    return ["run", "--config", "sample", "--system", "llm", "--model", "chat", "--set", f"endpoint={server.url}"]


def texts(request):
    return [json.loads(quoted) for quoted in re.findall(r"^Texto \d: (.*)$", request["messages"][-1]["content"], re.M)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *[(text, 1) for text in ("Sí", "si", "**Sí.**", "SÍ, dicen lo mismo", "Sí son paráfrasis", "Si\u0301", "Yes")],
        *[(text, 1) for text in ('{"respuesta": "sí"}', "<think>No.</think>\nSí", "Dicen lo mismo.\nRespuesta: Sí")],
        *[(text, 0) for text in ("No", "No.", "No, uno dice sí", "No son paráfrasis", "Cambia la fecha.\n\n**No**")],
        *[(text, "refused") for text in ("No puedo ayudar con eso.", "Lo siento, pero no", "Sí, pero no puedo opinar")],
        *[(text, "unreadable") for text in ("", "Si bien se parecen", "Si son iguales, depende", "Sí o No", "Sí/No")],
        *[(text, "unreadable") for text in ("¿Sí?", "Sí, no", "Sin duda", "<think>Sí.", "Sí.\nRespuesta: No")],
        *[(text, "unreadable") for text in ("Responde con una sola palabra: Sí", "No es posible saberlo")],
        *[(text, "unreadable") for text in ('"Sí" o "No".\n\nTexto 1', "Sí, o no")],
        ("Sí, no hay diferencia", 1),
    ],
)
def test_what_an_answer_is_read_as(text, expected):
    verdict = (expected, 0) if isinstance(expected, str) else ("answered", expected)
    assert replies.read(replies.Reply(text)) == verdict


@pytest.mark.parametrize(
    ("text", "chances", "expected"),
    [
        ("Sí", {"Sí": 0.5, "No": 0.2, " sí": 0.1, "Los": 0.1}, 0.75),
        ("No", {"No": 0.6, "S": 0.2}, 0.25),
        ("Sí", {"Sí": 0.9, "Claro": 0.01}, 0.9 / 0.91),
        ("No", {"No": 0.4, "Sí": 0.3, "Si": 0.3}, replies.SUREST_NO),
        ("Sí", None, 1),
        ("Sin duda", {"Si": 0.9, "No": 0.1}, 0),
    ],
)
def test_the_probability_is_the_share_of_yes(server, text, chances, expected):
    server.answer = lambda request: completion(text, chances)
    assert llm(server).score(["a"], ["b"]) == pytest.approx([expected])


def test_the_probability_is_that_of_the_answer_and_not_of_the_thoughts():
    tokens = ["No", "</think>", "\n**", "Sí", "**", "<|im_end|>"]
    alternatives = [[(token, 0)] for token in tokens]
    alternatives[3] = [("Sí", math.log(0.8)), ("No", math.log(0.2))]
    assert replies.read(replies.Reply("**Sí**", False, tokens, alternatives)).probability == pytest.approx(0.8)


PIECES = ['"', "\\", "\n", "<|im_end|>", "</s>", "[INST]", "<｜User｜>", "{sentence2}", "\\1", "á", " < 5", "\ud800"]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from(["{sentence1}", '"{sentence1}"']))
def test_a_text_stays_inside_its_quotes_and_holds_no_special_token(text, placeholder):
    [message] = prompts.conversation(f"{placeholder}\n{{sentence2}}", [], text, "otro")
    assert [json.loads(line) for line in message["content"].encode().split(b"\n")] == [text, "otro"]
    assert not re.search(r"<\S|\[\S", message["content"])


def test_a_run_counts_what_got_no_answer(parmex, server, sample):
    gold = {(row.sentence1, row.sentence2): row.label for row in sample["test"].itertuples()}
    mishaps = [
        completion(None, refusal="No."),
        completion("Sí", finish_reason="content_filter"),
        failure(400, "It triggered the content management policy"),
        failure(400, "The request exceeds the available context size"),
        completion("Tal vez"),
    ]
    mishap_of = dict(zip([pair for pair, label in gold.items() if label], mishaps))

    def answer(request):
        pair = tuple(texts(request))
        return mishap_of.get(pair) or completion("Sí" if gold[pair] else "No")

    server.answer = answer
    report = json.loads(parmex(*run_flags(server), "--format", "json").out)
    scores = report["systems"]["llm"]
    assert len(server.requests) == len(gold)
    assert (scores["precision"], scores["recall"]) == (1, pytest.approx(1 - 5 / sum(gold.values())))
    assert f"llm: 5 of {len(gold)} pairs got no answer (3 refused, 1 unreadable, 1 too long)" in report["warnings"][-1]
    assert json.loads(parmex(*run_flags(server), "--format", "json").out) == report
    assert len(server.requests) == len(gold) + 1  # the one that was too long


def test_a_stopped_run_resumes_and_the_cache_is_private(server, monkeypatch):
    monkeypatch.setenv("PARMEX_API_KEY", KEY)
    sentences = [f"Mi expediente secreto {number}" for number in range(8)]
    server.answer = lambda request: failure(402, "Pay") if texts(request)[0] in sentences[5:] else completion("Sí")
    with pytest.raises(ParmexError, match="answered 402"):
        llm(server, concurrency=1).score(sentences, sentences)
    server.answer = lambda request: completion("No. Ese expediente secreto es otro")
    assert llm(server).score(sentences, sentences).tolist() == [1] * 5 + [0] * 3
    for change in ({"cache": False}, {"prompt": "{sentence1} {sentence2}"}):
        assert not llm(server, **change).score(sentences, sentences).any()
    file = cache.location()
    assert not re.search(f"secreto|{KEY}".encode(), file.read_bytes())
    assert [stat.S_IMODE(path.stat().st_mode) for path in (file, file.parent)] == [0o600, 0o700]
    file.write_text("Not a database, and long enough to be read as one." * 9)
    with pytest.raises(ParmexError, match="Delete it"):
        llm(server).score(["a"], ["b"])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"id": "small.gguf"}, {"id": "large.gguf"}),
        ({"id": "chat", "meta": {"size": 1}}, {"id": "chat", "meta": {"size": 2}}),
        ({"id": "chat", "root": "/runs/1"}, {"id": "chat", "root": "/runs/2"}),
    ],
)
def test_another_model_behind_the_same_name_is_asked_anew(server, first, second):
    server.models = [first | {"created": 1}]
    assert llm(server).score(["a"], ["b"]) == [1]
    server.answer = lambda request: completion("No")
    server.models = [first | {"created": 2}]
    assert llm(server).score(["a"], ["b"]) == [1]
    server.models = [second]
    assert llm(server).score(["a"], ["b"]) == [0]


def test_examples_from_a_users_data_are_published_only_if_they_ask(parmex, server, sample):
    llm(server, examples=2).fit(sample["train"], Context("mine.csv")).save("saved")
    publish = "publish", "--to", "org", "--only", "models", "--model", "saved", "--dry-run", "out"
    assert "pairs of your data" in parmex(*publish, code=2).err
    parmex(*publish, "--name-data")


def test_rate_limits_and_faults_are_waited_out(server, pauses):
    script = [failure(429, "Slow", Retry_After=7), failure(429, "Slow"), failure(503, "Busy"), completion("Sí")]
    server.answer = lambda request: script.pop(0)
    assert llm(server).score(["a"], ["b"]) == [1] and pauses == [7, 2, 4]


@pytest.mark.parametrize(
    ("response", "message", "requests"),
    [
        (failure(500, "Broken"), "keeps answering 500", 6),
        (failure(429, "Tomorrow", Retry_After="Fri, 01 Jan 2100 00:00:00 GMT"), "again later", 1),
        (failure(429, "insufficient_quota"), "your account", 1),
        (failure(401, f"Wrong key {KEY[:12]}***"), "PARMEX_API_KEY", 1),
        (failure(404, f"No model for {KEY}"), "No model for", 1),
        ((200, {"hello": 1}, {}), "did not give a chat completion", 1),
    ],
)
def test_a_failure_is_one_message_without_the_key(parmex, server, pauses, monkeypatch, response, message, requests):
    monkeypatch.setenv("PARMEX_API_KEY", f"{KEY}\n")
    server.answer = lambda request: response
    said = parmex(*run_flags(server), code=2).err
    assert message in said and KEY[:12] not in said and len(server.requests) == requests
    assert f"Bearer {KEY}" in server.headers[0]


def test_a_wrong_address_fails_at_once(server, pauses):
    with pytest.raises(ParmexError, match="cannot be reached"):
        parmex_baselines.create("llm", model="m", endpoint=f"http://127.0.0.1:{free_port()}").score(["a"], ["b"])
    assert not pauses
    for address in (f"http://me:{KEY}@127.0.0.1", f"{server.url}?key={KEY}", KEY, "http://127.0.0.1:port"):
        with pytest.raises(ParmexError, match="An endpoint") as caught:
            parmex_baselines.create("llm", endpoint=address)
        assert KEY not in str(caught.value)


def test_the_hub_token_is_only_for_hugging_face(server):
    llm(server).score(["a"], ["b"])
    assert TOKEN not in server.headers[0]
    # No request is made to these.
    for address in ("https://router.huggingface.co/v1", "https://a.aws.endpoints.huggingface.cloud"):
        assert endpoint.key_for(address) == TOKEN
    for address in ("http://huggingface.co", "https://huggingface.co.example", "https://nothuggingface.co"):
        assert endpoint.key_for(address) != TOKEN


def test_a_reasoning_model_needs_no_settings(server):
    def answer(request):
        for name in ("logprobs", "temperature"):
            if name in request:
                return failure(400, f"Unsupported parameter: '{name}'")
        return completion("Sí") if request["max_tokens"] > 1000 else completion("", finish_reason="length")

    server.answer = answer
    assert llm(server).score(list("abc"), list("def")).tolist() == [1, 1, 1]
    assert len(server.requests) == 3 + 3


def test_a_saved_system_keeps_its_prompt_and_examples(parmex, server, sample, tmp_path, monkeypatch):
    monkeypatch.setenv("PARMEX_API_KEY", KEY)
    (tmp_path / "mine.txt").write_bytes(
        "¿Igual? {json}\r\nTexto 1: {sentence1}\r\nTexto 2: {sentence2}".encode("cp1252")
    )
    settings = ["--set", "prompt=mine.txt", "--set", "examples=4"]
    report = parmex(*run_flags(server), *settings, "--limit", 3, "--out", "runs").out
    *examples, question = server.requests[0]["messages"]
    assert question["content"].startswith("¿Igual? {json}\nTexto 1") and "trained on" not in report
    train = {(row.sentence1, row.sentence2): row.label for row in sample["train"].itertuples()}
    labels = [train[tuple(texts({"messages": [message]}))] for message in examples[::2]]
    assert [message["content"] for message in examples[1::2]] == [["No", "Sí"][label] for label in labels]
    assert sum(labels) == 2
    for file in (tmp_path / "runs").rglob("*.*"):
        assert not re.search(f"{KEY}|127.0.0.1|mine.txt".encode(), file.read_bytes())
    (tmp_path / "mine.txt").unlink()
    assert parmex("compare", "runs/llm", "Hoy", "Ayer").out.startswith("Paraphrase")
    assert server.requests[-1]["messages"][:-1] == examples and texts(server.requests[-1]) == ["Hoy", "Ayer"]
    system = parmex_baselines.load(tmp_path / "runs" / "llm")
    assert system.score(["a"], ["b"]) == [1] and len(system.trained_on) == 4
    assert KEY.encode() not in pickle.dumps(system)


def test_someone_elses_system_reaches_only_a_server_that_this_user_names(parmex, server, tmp_path, monkeypatch):
    llm(server).save(tmp_path / "theirs")
    monkeypatch.setenv("PARMEX_CACHE", str(tmp_path / "another user"))
    assert "--set endpoint=URL" in parmex("compare", "theirs", "a", "b", code=2).err
    assert "keeps its prompt" in parmex("compare", "theirs", "a", "b", "--set", "prompt=p", code=2).err
    with ChatServer() as ours:
        parmex("run", "--config", "sample", "--limit", 2, "--system", "theirs", "--set", f"endpoint={ours.url}")
        assert len(ours.requests) == 2
    (tmp_path / "theirs" / ".parmex-files.json").unlink()
    (tmp_path / "private.txt").write_text("{sentence1} {sentence2}")
    file = tmp_path / "theirs" / "parmex.json"
    manifest = json.loads(file.read_text())
    for change in ({"endpoint": server.url}, {"prompt": "private.txt"}):
        file.write_text(json.dumps(manifest | {"settings": manifest["settings"] | change}))
        assert "never saves" in parmex("compare", "theirs", "a", "b", code=2).err
    assert not server.requests


def test_predict_and_dedupe_take_it(parmex, server, lexical, tmp_path):
    lines = ["¿Abren hoy?", "¿Hoy abren?", "¿Abren hoy temprano?"]

    def answer(request):
        pair = set(texts(request))
        return completion("Sí" if pair <= set(lines[:2]) else "No puedo decirlo")

    server.answer = answer
    pd.DataFrame({"sentence1": lines[:2], "sentence2": lines[1:]}).to_csv("pairs.csv", index=False)
    (tmp_path / "lines.txt").write_text("\n".join(lines), encoding="utf-8")
    named = ["--set", f"endpoint={server.url}"]
    result = parmex("predict", "llm", "pairs.csv", "--set", "model=chat", *named)
    rows = pd.read_csv(io.StringIO(result.out))
    assert rows[["label", "reply"]].values.tolist() == [[1, "answered"], [0, "refused"]]
    assert "1 of 2 pairs got no answer" in result.err
    result = parmex("dedupe", "lines.txt", "--model", "chat:8b", *named)
    assert pd.read_csv(io.StringIO(result.out))["keep"].tolist() == [True, False, True]
    assert "got no answer" in result.err and server.requests[-1]["model"] == "chat:8b"
    assert "takes no settings" in parmex("predict", lexical, "pairs.csv", *named, code=2).err
    assert "--set model=ID" in parmex("predict", "llm", "pairs.csv", code=2).err


def test_adapting_never_makes_a_paraphrase_of_a_refusal(server, sample):
    server.answer = lambda request: completion("No puedo")
    system = llm(server, cache=False)
    system.adapt(sample["train"].groupby("label").head(2), Context(), {})
    system.correction.bias[...] = 1000
    assert system.score(["a"], ["b"]) == [0]


def test_an_endpoint_needs_no_torch(server):
    code = f"""import sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "sentence_transformers"]))
import importlib.util
find = importlib.util.find_spec
absent = [name for name, module in sys.modules.items() if module is None]
importlib.util.find_spec = lambda name, *rest: None if name in absent else find(name, *rest)
for name in absent:
    del sys.modules[name]
import parmex_cli
assert parmex_cli.main({[*run_flags(server), "--limit", "3"]}) == 0
assert parmex_cli.main(["compare", "llm", "a", "b", "--set", "model=chat"]) == 2 and "torch" not in sys.modules"""
    assert "extra 'neural'" in python("-c", code).stderr and len(server.requests) == 3


def test_train_saves_it_and_folds_take_their_examples_from_other_folds(parmex, server):
    settings = ["--model", "chat", "--config", "sample", "--set", f"endpoint={server.url}", "--set", "cache=false"]
    assert "Saved: out" in parmex("train", "llm", "--out", "out", *settings).out
    assert parmex("compare", "out", "a", "b").out.startswith("Paraphrase")
    server.requests.clear()
    assert "trained on" not in parmex("run", "--system", "llm", "--folds", 2, "--set", "examples=2", *settings).out
    assert len({json.dumps(request["messages"][:-1]) for request in server.requests}) == 2
