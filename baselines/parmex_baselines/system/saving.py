"""How a system goes into a folder with its card, and comes back. `storage` has the folder's format."""

from dataclasses import asdict
from pathlib import Path
from typing import ClassVar, Self

from parmex_files.text import NORMALISATION
from parmex_metrics import ParmexError, __version__
from parmex_metrics.support import files

from ..estimators import Estimator
from . import cards, privacy, storage
from .parts import declared_names
from .state import State


class Saving(State):
    about: ClassVar[cards.About]
    format_version: ClassVar[int] = 2

    def _save_more(self, folder: Path) -> None:
        """For weights that are not an `Estimator`."""

    def _load_more(self, folder: Path) -> None:
        """The reverse of `_save_more`."""

    def save(self, folder: files.StrPath, *, name_data: bool = False) -> None:
        """Write the system and its card, whole or not at all.

        Args:
            folder: A new or empty one, or one that parmex wrote and nobody has changed.
            name_data: Let the card and `parmex.json` name your own data's file or folder, and its topics.

        Raises:
            ParmexError: The system is not one that parmex trained, or the folder holds other files.
        """
        with files.atomic_folder(folder) as root:
            shipped_folders = [path.resolve() for path in storage.SHIPPED.values()]
            is_shipped = Path(folder).resolve() in shipped_folders
            address = self.name if is_shipped else Path(folder).as_posix()
            self.write(root, address, name_data)

    def write(self, root: Path, address: str, name_data: bool = False) -> None:
        """Write the system's files, without the checks and the hashes that `save` adds.

        Args:
            root: An empty folder.
            address: The folder or Hub id from which the card's snippet loads it.
            name_data: As for `save`.

        Raises:
            ParmexError: The system is not one that parmex trained.
        """
        self._check_ready()
        facts = {
            "format_version": self.format_version,
            "parmex_version": __version__,
            "system": self.name,
            "settings": asdict(self.settings),
            "normalisation": NORMALISATION,
            "model": self.model_name,
            "revisions": self._revisions,
            "features": self._feature_names,
            "run": self.run,
        }
        if not name_data:
            facts = privacy.without_names(facts)
        for attribute, value in vars(self).items():
            if isinstance(value, Estimator):
                raise ParmexError(f"{self.name} would lose its {attribute}: declare it as a Part.")
        storage.write(root, facts, self.parts, self.trained_on)
        self._save_more(root)
        cards.model_card(self.about, facts, address).save(root / "README.md")

    @classmethod
    def load(cls, folder: files.StrPath, *, device: str | None = None) -> Self:
        """Open a saved system of this class. `parmex_baselines.load` opens any.

        Args:
            folder: What `save` wrote, in this release or an earlier one.
            device: cpu, cuda, cuda:1, mps and so on. By default, a GPU if there is one.

        Returns:
            The system, ready to score.

        Raises:
            ParmexError: The folder is damaged, holds another system, or comes from a later release.
        """
        saved = storage.read(Path(folder))
        if saved.manifest["system"] != cls.name:
            raise ParmexError(f"{folder} holds the system {saved.manifest['system']!r}, not {cls.name}.")
        if saved.manifest["format_version"] != cls.format_version:
            raise ParmexError(f"{folder} holds a {cls.name} of another format. Open it with parmex_baselines.load.")
        system = cls(device=device, **saved.manifest["settings"])
        unknown_parts = sorted(saved.estimators.keys() - declared_names(cls))
        if unknown_parts:
            raise ParmexError(f"{folder} has the part {unknown_parts[0]!r}, which this parmex lacks: upgrade it.")
        system.parts = saved.estimators
        system.trained_on = saved.trained_on
        system.run = saved.manifest["run"]
        system._feature_names = saved.manifest["features"]
        system._revisions = saved.manifest["revisions"]
        system._load_more(Path(folder))
        return system
