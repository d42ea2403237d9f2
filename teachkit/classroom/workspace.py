"""A learner's own copy of the course. Nothing that they have typed is ever overwritten."""

import hashlib
import json
import os
from itertools import count
from pathlib import Path
from typing import NamedTuple

from teachkit.classroom import content
from teachkit.classroom.content import CourseError
from teachkit.classroom.files import replace_file
from teachkit.classroom.stored import text_of

DEFAULT = Path("~/teachkit-course")
RECORD = "course/.originals.json"  # the fingerprint of each file as it was copied
PERSONAL = ("progress", "practice")  # notebooks whose stored output would not be this learner's
RELEASE_1_0 = Path(__file__).with_name("originals_1.0.json")  # whose workspaces have no record


def _originals() -> dict[str, Path]:
    """By their names in a workspace, such as labs/04_comparing_models.ipynb."""
    pages = [*content.COURSE.glob("*.ipynb"), *content.COURSE.glob("*.md")]
    paths = sorted([*pages, *content.LABS.glob("*.ipynb")])
    return {f"{path.parent.name}/{path.name}": path for path in paths}


def unpaired(original: Path) -> bytes:
    """A learner's copy has no pairing, under which a stale script could erase their edits."""
    if original.suffix != ".ipynb":
        return original.read_bytes()
    notebook = json.loads(original.read_bytes())
    del notebook["metadata"]["jupytext"]
    if original.stem in PERSONAL:
        notebook["cells"][-1].update(outputs=[], execution_count=None)
    return json.dumps(notebook, indent=1).encode()


def fingerprint(path: Path) -> str:
    """It changes when someone types in the file, but not when they run or save it."""
    try:
        text = path.read_text(encoding="utf-8")
        if path.suffix == ".ipynb":
            sources = map(text_of, json.loads(text)["cells"])
            text = json.dumps([source for source in sources if source.strip()])
    except (ValueError, KeyError, TypeError):
        return "unreadable"
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _as_copied(folder: Path) -> dict[str, str]:
    record = folder / RECORD
    return dict(json.loads((record if record.exists() else RELEASE_1_0).read_bytes()))


def _record(folder: Path, names: list[str]) -> None:
    if names:
        originals = _originals()
        record = _as_copied(folder) | {name: fingerprint(originals[name]) for name in names}
        replace_file(folder / RECORD, json.dumps(record, indent=1).encode())


def _copy_if_absent(original: Path, target: Path) -> bool:
    if os.path.lexists(target):
        return False
    replace_file(target, unpaired(original))
    return True


def _is_workspace(folder: Path) -> bool:
    notebooks = [folder / name for name in _originals() if name.endswith(".ipynb")]
    # A clone has the same files, but its notebooks have scripts beside them.
    return any(map(Path.exists, notebooks)) and not (folder / "solutions" / "checks").is_dir()


def find(folder: Path | None) -> Path:
    """The folder given, or else the workspace that we are in, or else the usual one."""
    if folder is None:
        folder = next(filter(_is_workspace, [Path.cwd(), *Path.cwd().parents]), DEFAULT)
    return folder.expanduser().resolve()


def require(folder: Path) -> None:
    if not _is_workspace(folder):
        raise CourseError(f"{folder} is not a workspace. Name yours, or run `teachkit start`.")


def _refuse_pairing(folder: Path) -> None:
    from jupytext.config import find_jupytext_configuration_file, parse_jupytext_configuration_file

    for part in ("course", "labs"):
        nearest = next(filter(Path.is_dir, [folder / part, *(folder / part).parents]))
        try:
            config = find_jupytext_configuration_file(nearest)
            settings = parse_jupytext_configuration_file(config) if config else {}
        except Exception as error:  # each of Jupytext's file formats fails in its own way
            raise CourseError(f"Jupytext's settings for {folder} cannot be read: {error}") from None
        if any("formats" in name and value for name, value in (settings or {}).items()):
            raise CourseError(
                f"{config} pairs notebooks with scripts, which can erase edits. "
                f"Choose a folder outside {Path(config).parent}, or remove that setting."
            )


def prepare(folder: Path) -> int:
    """Add whatever the workspace lacks, and return how many files that was."""
    if (folder / "course").resolve().is_relative_to(content.COURSE) or any(
        folder.is_relative_to(part) for part in (content.LABS, content.SOLUTIONS)
    ):
        raise CourseError(f"{folder} holds the course's originals. Choose a folder outside it.")
    _refuse_pairing(folder)
    added = [name for name, path in _originals().items() if _copy_if_absent(path, folder / name)]
    _record(folder, added)
    return len(added)


class Outdated(NamedTuple):
    untouched: list[str]
    changed: list[str]


def outdated(folder: Path) -> Outdated:
    """The files of which the course now has a different version."""
    found, copied = Outdated([], []), _as_copied(folder)
    for name, original in _originals().items():
        if (folder / name).is_file():
            own = fingerprint(folder / name)
            if fingerprint(original) not in (own, copied.get(name)):
                (found.untouched if own == copied.get(name) else found.changed).append(name)
    return found


def update(folder: Path) -> Outdated:
    """Replace the outdated files in which the learner has typed nothing."""
    found, originals = outdated(folder), _originals()
    for name in found.untouched:
        replace_file(folder / name, unpaired(originals[name]))
    _record(folder, found.untouched)
    return found


def restore(name: str, folder: Path) -> list[Path]:
    """Put clean copies beside the learner's. `name` is like 4, 04_comparing_models or labs/04."""
    wanted = Path(name)
    stem = wanted.stem.zfill(2) if wanted.stem.isdigit() else wanted.stem
    originals = _originals()
    matches = [
        own
        for own, path in originals.items()
        if wanted.parent.name in ("", path.parent.name)
        and stem in (path.stem, path.stem.split("_")[0])
    ]
    if not matches:
        known = ", ".join(sorted({path.stem for path in originals.values()}))
        raise CourseError(f"Nothing in the course is called {name!r}. Choose from: {known}.")
    require(folder)

    def place(own: str) -> Path:
        endings = ("", "_clean")
        for number in count():
            ending = endings[number] if number < len(endings) else f"_clean_{number}"
            target = (folder / own).with_stem(Path(own).stem + ending)
            if _copy_if_absent(originals[own], target):
                break
        _record(folder, [] if ending else [own])
        return target

    return [place(own) for own in matches]
