"""Who can reach the page, and what it leaves behind."""

import signal
import socket
import stat
import urllib.error
import urllib.request

import pytest
from playwright.sync_api import expect

from parmex_app import privacy
from running_app import running

UPLOAD = b'--x\r\nContent-Disposition: form-data; name="files"; filename="a.txt"\r\n\r\n%s\r\n--x--\r\n'


def answer(address, data=None):
    request = urllib.request.Request(address, data, {"Content-Type": "multipart/form-data; boundary=x"})
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            return response.status, response.headers
    except urllib.error.HTTPError as error:
        return error.code, error.headers


def test_nothing_is_served_without_the_secret_or_left_after_a_signal(tmp_path):
    opener = tmp_path / "browser"
    opener.write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/opened\n')
    opener.chmod(0o700)
    with running(tmp_path, "--max-megabytes", "1", BROWSER=str(opener), GRADIO_ALLOWED_PATHS=str(tmp_path)) as app:
        status, headers = answer(app.address + "es/gradio_api/upload", UPLOAD % b"Un ensayo.")
        assert status == 200 and headers["Referrer-Policy"] == "no-referrer"
        assert answer(app.address + "es/gradio_api/upload", UPLOAD % (b"a" * 1_100_000))[0] == 413
        [upload] = [path for path in app.files() if path.name == "a.txt"]
        assert answer(f"{app.address}es/gradio_api/file={upload}")[0] == 200
        assert answer(f"{app.address}es/gradio_api/file={opener}")[0] == 403
        for root in (app.origin + "/", app.address[:-2] + "/"):
            for rest in ("", "docs", "es/", "es/config", "report/index.html", f"es/gradio_api/file={upload}"):
                assert answer(root + rest)[0] == 404
            assert answer(root + "es/gradio_api/upload", UPLOAD % b"Otro.")[0] == 404

        [folder] = tmp_path.glob("parmex-app-*")
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700 and app.origin.startswith("http://127.0.0.1:")
        assert (tmp_path / "opened").read_text().strip() == (folder / "parmex.html").as_uri()
        app.process.send_signal(signal.SIGTERM)
        assert app.process.wait(30) == 143 and not folder.exists()


def test_the_page_closes_itself(tmp_path, browser):
    with running(tmp_path) as app, browser.new_context(locale="en-GB") as context:
        page = context.new_page()
        page.goto(app.address)
        page.get_by_role("button", name="Close parmex").click(timeout=90_000)  # with no listener, it is not confirmed
        page.wait_for_timeout(1500)
        assert app.process.poll() is None
        page.goto(next(tmp_path.glob("parmex-app-*/parmex.html")).as_uri())
        page.on("dialog", lambda dialog: dialog.accept())
        page.get_by_role("button", name="Close parmex").click(timeout=90_000)
        expect(page.get_by_text("parmex has closed")).to_be_visible(timeout=30_000)
        assert app.process.wait(30) == 0 and list(tmp_path.glob("parmex-app-*")) == []


def test_a_killed_run_is_cleared_by_the_next_and_a_live_one_is_not(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    abandoned = tmp_path / "parmex-app-killed"
    abandoned.mkdir()
    (abandoned / privacy.LOCK).touch()
    with privacy.private_folder() as first, privacy.private_folder() as second:
        assert set(tmp_path.iterdir()) == {first, second}
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("flag", ["--port", "--max-megabytes"])
def test_a_taken_port_or_a_limit_of_nothing_is_refused(flag, parmex):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        value = taken.getsockname()[1] if flag == "--port" else 0
        assert "cannot be" in parmex("app", flag, value, code=2).err
