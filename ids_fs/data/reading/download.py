"""Where the files of a named dataset are: under IDS_FS_DATA, in the cache, or to be fetched."""

import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from platformdirs import user_cache_path

from ids_fs.data.schema.profile import File, Profile
from ids_fs.errors import InputError

_ARCHIVE_SUFFIXES = ("", ".xz", ".gz", ".bz2", ".zip", ".tar.xz", ".tar.gz")
_TIMEOUT_SECONDS = 20


def locate(profile: Profile, files: Iterable[File]) -> list[Path]:
    """The local path of each file."""
    return [_locate(profile, file) for file in files]


def found_in(folder: Path, files: Iterable[File]) -> list[Path]:
    """The path of each file in a folder, or none if it lacks any."""
    found = []
    for file in files:
        if (path := next(_copies(folder, file), None)) is None:
            return []
        found.append(path)
    return found


def _copies(folder: Path, file: File) -> Iterator[Path]:
    names = (name + end for name in (file.name, Path(file.name).name) for end in _ARCHIVE_SUFFIXES)
    return (folder / name for name in names if (folder / name).is_file())


def _locate(profile: Profile, file: File) -> Path:
    cache = user_cache_path("ids_fs", appauthor=False) / profile.name
    root = os.environ.get("IDS_FS_DATA")
    for folder in [Path(root).expanduser() / profile.name, cache] if root else [cache]:
        for path in _copies(folder, file):
            # What was downloaded is checked each time; what the user put there is trusted.
            if not (file.url and path == cache / file.name):
                return path
    if not file.url:
        raise InputError(f"{profile.name} cannot be downloaded. {_by_hand(profile, file)}")
    return _fetch(profile, file, cache)


def _fetch(profile: Profile, file: File, cache: Path) -> Path:
    import pooch

    def download(url: str, output: str, registry: object) -> None:
        print(f"Downloading {file.name} from {url}\n{profile.terms}".strip(), file=sys.stderr)
        pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)(url, output, registry)

    registry = pooch.Pooch(
        cache, "", {file.name: f"sha256:{file.sha256}"}, {file.name: file.url}, retry_if_failed=1
    )
    # Its own messages would repeat ours.
    logger = pooch.get_logger()
    level = logger.level
    logger.setLevel("WARNING")
    try:
        return Path(registry.fetch(file.name, downloader=download))
    except ValueError:
        cause = "what arrived does not have the right checksum"
    except OSError as error:
        cause = f"the server or the cache folder failed ({type(error).__name__})"
    finally:
        logger.setLevel(level)
    raise InputError(f"Cannot download {file.name}: {cause}. {_by_hand(profile, file)}")


def _by_hand(profile: Profile, file: File) -> str:
    return (
        f"Get {file.name} from {profile.homepage or 'its publisher'}, save it as "
        f"FOLDER/{profile.name}/{file.name}, plain or compressed, and set IDS_FS_DATA to FOLDER."
    )
