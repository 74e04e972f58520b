"""All that the page shows. It is kept here and not in the browser, so a reload or the other language finds it again."""

import threading
from pathlib import Path

from .classes import ClassCheck
from .pairs import PairCheck
from .tables import TableCleaning

PATIENCE = 20  # seconds, for a cancelled call to end


class Desk:
    def __init__(self, folder: Path, root: str, max_megabytes: int) -> None:
        self.folder = folder
        self.root = root  # every address begins with this secret
        self.max_megabytes = max_megabytes
        self.downloads = folder / "downloads"
        self.downloads.mkdir()
        self.class_check = ClassCheck(folder)
        self.cleaning = TableCleaning()
        self.pair_check = PairCheck()
        self.open_tab = "class"
        self.is_closing = threading.Event()

    def close(self) -> None:
        workers = [self.class_check.worker, self.cleaning.worker, self.pair_check.worker]
        for worker in workers:
            worker.cancel()
        for worker in workers:
            worker.wait(PATIENCE)
