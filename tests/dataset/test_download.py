import io
import shutil
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import datasets
import pytest

import parmex_dataset
from parmex_dataset.benchmark import sources
from parmex_metrics import ParmexError


def archive(folder, damaged=None):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as zipped:
        for path in (path for path in folder.rglob("*") if path.is_file()):
            zipped.writestr(
                path.relative_to(folder.parent).as_posix(), path.read_bytes() + b"x" * (path.name == damaged)
            )
    return buffer.getvalue()


@pytest.fixture
def mirror(upstream, tmp_path, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.requests += 1
            repository, _, commit = self.path.removesuffix(".zip").split("/")[1:]
            body = archive(
                upstream / f"{repository}-{commit}", "new_parmex_val.csv" if server.fault == "wrong" else None
            )
            self.send_response(404 if server.fault == "missing" else 200)
            self.send_header("Content-Length", str(len(body) // 2 if server.fault == "short" else len(body)))
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body[: len(body) // 2] if server.fault in ("cut", "short") else body)

        do_GET = do_HEAD

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.fault, server.requests, server.handle_error = None, 0, lambda *_: None
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.delenv("PARMEX_SOURCE")
    monkeypatch.setenv("PARMEX_MIRROR", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr(datasets.config, "DOWNLOADED_DATASETS_PATH", tmp_path / "cache" / "downloads")
    yield server
    server.shutdown()
    server.server_close()


def test_a_second_run_needs_no_network(mirror):
    assert len(parmex_dataset.load(split="test")) == 2819
    assert mirror.requests
    mirror.requests, mirror.fault = 0, "missing"
    assert len(parmex_dataset.load(split="test")) == len(parmex_dataset.load("corrected", "test"))
    assert mirror.requests == 0


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("cut", "cannot be reached"),
        ("short", "cut short"),
        ("wrong", "new_parmex_val.csv .* SHA-256"),
        ("missing", "PARMEX_SOURCE"),
    ],
)
def test_a_bad_download_is_refused_and_not_kept(mirror, fault, message):
    mirror.fault = fault
    with pytest.raises(ParmexError, match=message):
        parmex_dataset.load()
    mirror.fault = None
    assert len(parmex_dataset.load(split="train")) == 7382


def test_a_bare_run_falls_back_on_the_sample_and_an_explicit_one_fails(mirror, parmex):
    mirror.fault = "missing"
    out = parmex("run").out
    assert out.startswith("Warning: This is the small model-written sample") and "(published)" not in out
    assert "set PARMEX_SOURCE" in parmex("run", "--config", "official", code=2).err


def test_a_changed_source_is_refused_by_name_and_the_cache_still_works(official, upstream, tmp_path, monkeypatch):
    shutil.copytree(upstream, tmp_path / "source", copy_function=shutil.copyfile)
    (tmp_path / "source" / sources.folder_name("release") / "new_parmex_test.csv").write_text("id\n")
    monkeypatch.setenv("PARMEX_SOURCE", str(tmp_path / "source"))
    with pytest.raises(ParmexError, match="new_parmex_test.csv"):
        parmex_dataset.load()
    monkeypatch.setenv("PARMEX_SOURCE", str(upstream))
    assert len(parmex_dataset.load(split="test")) == 2819


@pytest.mark.parametrize(("pattern", "kept"), [("*.arrow", 0), ("*.arrow", 0.01), ("*.arrow", 0.5), ("*.json", 0.5)])
def test_a_cache_that_was_cut_short_is_built_again(sample, tmp_path, monkeypatch, pattern, kept):
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path)
    parmex_dataset.load("sample")
    path = min(tmp_path.rglob(pattern))
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    assert parmex_dataset.load("sample", "test").to_pandas().equals(sample["test"])
