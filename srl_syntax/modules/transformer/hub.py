"""Files from the Hugging Face hub."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from json import JSONDecodeError
from pathlib import Path

from safetensors import SafetensorError

from srl_syntax.errors import FileError


def get_cache_directory(model: str) -> Path:
    """Return the directory in which the hub's client caches all files of `model`."""
    from huggingface_hub import constants
    from huggingface_hub.file_download import repo_folder_name

    return Path(constants.HF_HUB_CACHE, repo_folder_name(repo_id=model, repo_type="model"))


def fetch_hub_file(model: str, name: str, revision: str | None) -> Path | None:
    """Return the cached path of file `name` of `model` at `revision`, or `None` if it has none.

    The first call downloads it, with a progress bar. For a commit hash, later calls are offline.
    A cached "no such file" is used only while the hub is unreachable.
    """
    import httpx
    from huggingface_hub import _CACHED_NO_EXIST, hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import LocalEntryNotFoundError, RemoteEntryNotFoundError

    try:
        path = Path(hf_hub_download(model, name, revision=revision))
    except RemoteEntryNotFoundError:
        return None
    except (LocalEntryNotFoundError, httpx.TransportError) as error:
        if try_to_load_from_cache(model, name, revision=revision) is _CACHED_NO_EXIST:
            return None
        raise ConnectionError(
            f"the encoder {model} cannot be downloaded, as the Hugging Face hub is unreachable or "
            "denies access. The download is needed once; afterwards the model works offline"
        ) from error
    # The client keeps its "no such file" marker after a download, and transformers would obey it.
    with suppress(OSError):
        (get_cache_directory(model) / ".no_exist" / path.parent.name / name).unlink()
    return path


@contextmanager
def report_damaged_files(model: str) -> Iterator[None]:
    """Turn a parse error in a file of `model`, a hub name or a directory, into a `FileError`."""
    try:
        yield
    except (SafetensorError, JSONDecodeError) as error:
        if Path(model).is_dir():
            directory, remedy = Path(model), "copy or download the encoder again"
        else:
            directory, remedy = get_cache_directory(model), "delete this directory and run again"
        raise FileError(directory, None, f"has a damaged file ({error}); {remedy}") from error
