"""Starting the page, and stopping it."""

import contextlib
import os
import secrets
import socket
import threading
import webbrowser
from pathlib import Path

from parmex_metrics import ParmexError
from parmex_metrics.support import extras

from .privacy import private_folder

LOOPBACK = "127.0.0.1"
GREETING = """Abre esta dirección, que es solo tuya. / Open this address, which is yours alone.

    {}

Para cerrar y borrar los archivos, pulsa Ctrl-C. / To stop and delete the files, press Ctrl-C."""


def _listening_socket(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except (OSError, OverflowError) as error:
        raise ParmexError(
            f"The port {port} cannot be used ({error}). Leave it out, and a free one is taken."
        ) from error


def _open_in_browser(address: str, folder: Path) -> None:
    """By way of a private file, since anyone on the machine can read a browser's command line."""
    door = folder / "parmex.html"
    door.write_text(f'<!doctype html><meta http-equiv="refresh" content="0; url={address}">', encoding="utf-8")
    threading.Thread(target=webbrowser.open, args=[door.as_uri()], daemon=True).start()


def serve(port: int = 0, open_browser: bool = True, max_megabytes: int = 500) -> None:
    """Serve the page until Ctrl-C or its own button stops it, and then delete all that was uploaded.

    Args:
        port: On 127.0.0.1. By default, a free one. The address, which has a secret in it, is printed.
        open_browser: Open that address too.
        max_megabytes: The most that one uploaded file may have.

    Raises:
        ParmexError: The extra `app` is missing, the port is taken, or the limit is not positive.
    """
    extras.require("The page", "app")
    if max_megabytes < 1:
        raise ParmexError(f"An upload's limit is 1 MB or more, and cannot be {max_megabytes}.")
    with _listening_socket(port) as listener, private_folder() as folder:
        # Gradio reads both as it is imported.
        os.environ.update(GRADIO_ANALYTICS_ENABLED="False", GRADIO_TEMP_DIR=str(folder / "uploads"))
        os.environ["PARMEX_RESUME"] = "0"  # so that not even a crash leaves the texts' vectors
        import uvicorn

        from .desk import Desk
        from .site import site

        desk = Desk(folder, f"/{secrets.token_urlsafe(24)}", max_megabytes)
        settings = uvicorn.Config(site(desk), log_level="critical", timeout_graceful_shutdown=1)
        server = uvicorn.Server(settings)
        # In a thread it leaves the signals alone, so they unwind this one, which deletes the folder.
        serving = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        serving.start()
        try:
            address = f"http://{LOOPBACK}:{listener.getsockname()[1]}{desk.root}/"
            print(GREETING.format(address), flush=True)
            if open_browser:
                _open_in_browser(address, folder)
            while serving.is_alive() and not desk.is_closing.wait(0.5):  # Windows cannot interrupt an endless wait
                pass
        finally:
            server.should_exit = True
            with contextlib.suppress(KeyboardInterrupt):  # a second Ctrl-C only stops the waiting
                desk.close()
                serving.join(3)
