"""`parmex app` in a process of its own, with a temporary folder of its own."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


@dataclass
class App:
    process: subprocess.Popen
    address: str
    temporary: Path

    @property
    def origin(self):
        return re.match(r"http://[^/]+", self.address)[0]

    def files(self):
        return [path for path in self.temporary.glob("parmex-app-*/**/*") if path.is_file()]


@contextmanager
def running(temporary, *arguments, **environment):
    command = [sys.executable, "-m", "parmex_cli", "app", *arguments]
    environment = os.environ | {"TMPDIR": str(temporary), "BROWSER": "true"} | environment
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = next(line.strip() for line in process.stdout if "http://" in line)
            yield App(process, address, temporary)
        finally:
            process.terminate()
