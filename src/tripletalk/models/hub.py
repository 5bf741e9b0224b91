"""Finding a pretrained model on disk, and downloading it the first time."""

from pathlib import Path

from huggingface_hub import snapshot_download, try_to_load_from_cache

from tripletalk.core.errors import Unavailable

# Safetensors only: a pickle or remote code could run anything.
_FILES = ["config.json", "model*.safetensors*", "tokenizer*", "vocab.*", "merges.txt", "special_tokens_map.json"]


def model_folder(name: str) -> Path:
    """The folder of a model given by its path or its Hugging Face name. A cached model needs no network."""
    if Path(name).is_dir():
        return Path(name)
    try:
        cached = [try_to_load_from_cache(name, file) for file in ("config.json", "model.safetensors", "tokenizer.json")]
        if all(isinstance(path, str) for path in cached):
            return Path(str(cached[0])).parent
        return Path(snapshot_download(name, allow_patterns=_FILES))
    except Exception as error:
        raise Unavailable(
            f"The model {name!r} could not be downloaded ({str(error).splitlines()[0]}). Check the name and the "
            "connection to huggingface.co, set HF_ENDPOINT to a mirror, or copy the model into a folder and name that "
            "folder in TRIPLETALK_BASE_MODEL_EN, TRIPLETALK_BASE_MODEL_ZH or TRIPLETALK_ENCODER_MODEL."
        ) from error
