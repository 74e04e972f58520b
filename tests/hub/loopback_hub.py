"""As much of the Hub's HTTP interface as publishing uses, kept in memory, for the real client to talk to."""

import base64
import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import huggingface_hub
import pytest

from parmex_hub import entries, page

TOKEN = "hf_onlyForTheLoopbackServer"


def blob_id(data):
    return hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()


@dataclass
class StoredRepository:
    private: bool
    commits: dict = field(default_factory=dict)  # id: files
    branches: dict = field(default_factory=lambda: {"main": []})  # name: ids, the newest first

    def history(self, revision):
        return self.branches.get(revision or "main") or ([revision] if revision in self.commits else None)

    def commit(self, branch, files):
        sha = hashlib.sha1(f"{id(self)} {len(self.commits)}".encode()).hexdigest()
        self.commits[sha] = files
        self.branches[branch] = [sha, *self.branches.get(branch, self.branches["main"])]
        return sha

    @property
    def files(self):
        return self.commits[self.branches["main"][0]]


class Hub(ThreadingHTTPServer):
    def __init__(self, token):
        super().__init__(("127.0.0.1", 0), HubHandler)
        self.token, self.repositories, self.url = token, {}, f"http://127.0.0.1:{self.server_port}"
        self.failure = None  # a pattern of paths, and the status to answer them with
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def create(self, name, private):
        repository = self.repositories[name] = StoredRepository(private)
        starter = {"README.md": b"new", "index.html": b"new", "style.css": b"new"} if name.startswith("spaces") else {}
        repository.commit("main", {".gitattributes": b"", **starter})
        return repository


class HubHandler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self, content, status=200, **headers):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def do_GET(self):
        hub, path = self.server, urlsplit(self.path).path
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if hub.failure and re.search(hub.failure[0], path):
            reason = f"refused {self.headers['Authorization']}"
            content = {"errors": [{"message": reason}]} if "validate" in path else {"error": reason}
            return self.answer(content, hub.failure[1], Content_Type="application/json")
        asked_about = hub.repositories.get(path.removeprefix("/api/"))
        is_open = asked_about and not asked_about.private and "Authorization" not in self.headers
        if not is_open and self.headers["Authorization"] != f"Bearer {hub.token}":
            return self.answer({"error": f"invalid {self.headers['Authorization']}"}, 401)
        if path == "/api/validate-yaml":
            return self.answer({})
        if path == "/api/repos/create":
            asked = json.loads(body)
            name = f"{asked.get('type') or 'model'}s/{asked['organization']}/{asked['name']}"
            exists = name in hub.repositories
            if not exists:
                hub.create(name, bool(asked.get("private")) or asked.get("visibility") == "private")
            return self.answer({"url": f"{hub.url}/{name.removeprefix('models/')}"}, 409 if exists else 200)
        parts = re.fullmatch(
            r"(?:/api)?/(?:(datasets|spaces|models)/)?([^/]+/[^/]+)(?:/([^/]+))?(?:/([^/]+))?/?(.*)", path
        )
        name = parts and f"{parts[1] or 'models'}/{parts[2]}"
        if name not in hub.repositories:
            return self.answer({}, 404, X_Error_Code="RepoNotFound")
        return self.serve(name, hub.repositories[name], parts[3], unquote(parts[4] or ""), unquote(parts[5]), body)

    do_HEAD = do_POST = do_PUT = do_GET

    def serve(self, name, repository, action, revision, rest, body):
        if not (history := repository.history(revision)):
            return self.answer({}, 404, X_Error_Code="RevisionNotFound")
        sha, files = history[0], repository.commits[history[0]]
        listing = [
            {"type": "file", "path": path, "size": len(data), "oid": blob_id(data)} for path, data in files.items()
        ]
        match action:
            case "resolve" if rest in files:
                return self.answer(files[rest], ETag=f'"{blob_id(files[rest])}"', X_Repo_Commit=sha)
            case "resolve":
                return self.answer({}, 404, X_Error_Code="EntryNotFound", X_Repo_Commit=sha)
            case "tree":
                folders = {path.rsplit("/", depth)[0] for path in files for depth in range(1, path.count("/") + 1)}
                listing += [{"type": "directory", "path": path, "oid": sha} for path in folders]
                inside = [item for item in listing if item["path"].startswith(rest and f"{rest}/")]
                deep = "recursive=true" in self.path.lower()
                return self.answer([item for item in inside if deep or item["path"].rpartition("/")[0] == rest])
            case "paths-info":
                return self.answer([item for item in listing if item["path"] in unquote(body.decode())])
            case "commits":
                facts = {"authors": [], "date": "2026-01-01T00:00:00.000Z", "title": "", "message": ""}
                return self.answer([{"id": commit, **facts} for commit in history])
            case "settings":
                repository.private = b'"private"' in body.replace(b'"private":false', b"")
                return self.answer({})
            case "preupload":
                known = {item["path"]: item["oid"] for item in listing}
                asked = [file["path"] for file in json.loads(body)["files"]]
                return self.answer(
                    {
                        "files": [
                            {"path": p, "uploadMode": "regular", "shouldIgnore": False, "oid": known.get(p)}
                            for p in asked
                        ]
                    }
                )
            case "commit":
                return self.take_commit(name, repository, dict(files), body)
        siblings = [{"rfilename": path} for path in files]
        return self.answer(
            {"id": name.partition("/")[2], "sha": sha, "private": repository.private, "siblings": siblings}
        )

    def take_commit(self, name, repository, files, body):
        for line in map(json.loads, body.splitlines()):
            if line["key"] == "file":
                files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
            elif line["key"] == "deletedFile":
                del files[line["value"]["path"]]
        address, number = f"{self.server.url}/{name.removeprefix('models/')}", len(repository.branches)
        request = "create_pr=1" in self.path
        sha = repository.commit(f"refs/pr/{number}" if request else "main", files)
        pull = {"pullRequestUrl": f"{address}/discussions/{number}"} if request else {}
        return self.answer({"commitOid": sha, "commitUrl": f"{address}/commit/{sha}", **pull})


@pytest.fixture
def hub(monkeypatch, tmp_path, upstream):
    server = Hub(TOKEN)
    monkeypatch.setattr(huggingface_hub.constants, "ENDPOINT", server.url)
    monkeypatch.setattr(
        huggingface_hub.constants,
        "HUGGINGFACE_CO_URL_TEMPLATE",
        server.url + "/{repo_id}/resolve/{revision}/{filename}",
    )
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_TOKEN_PATH", str(tmp_path / "no-token"))
    monkeypatch.setattr("transformers.utils.hub._hf_api", None)  # a client that keeps its first address
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    monkeypatch.setattr(
        page, "read_entries", lambda folders, tests: entries.read_entries(folders[1:], tests)
    )  # for speed
    yield server
    server.shutdown()
    server.server_close()
