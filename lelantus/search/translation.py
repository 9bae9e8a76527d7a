"""Keywords in other languages, from a translation model that the user names."""

import threading
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

from analysis.resources import MissingResource, model_files
from lelantus.search.evidence import Scope

MAX_TOKENS = 24
MAX_KEYWORDS = 12


def translated(scope: Scope, keywords: Sequence[str]) -> list[str]:
    found: list[str] = []
    for model in scope.settings.translation_models:
        try:
            found += map(translator(model), list(dict.fromkeys(keywords))[:MAX_KEYWORDS])
        except MissingResource as error:
            scope.notes.append(f"The keywords were not translated. {error}")
    return found


def name_and_prompt(model: str) -> tuple[str, str]:
    """MODEL:LANGUAGE is for T5, which must be told the language. A Windows drive has a colon too."""
    name, _, language = model.rpartition(":")
    return (
        (name, f"translate English to {language.title()}: ") if name and language.isalpha() else (model, "")
    )


@cache
def translator(model: str) -> Callable[[str], str]:
    """From a folder or the hub's cache: a query never waits for the network."""
    if not find_spec("transformers") or not find_spec("torch"):
        raise MissingResource("Translation needs the models extra. Install lelantus[models].")
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    name, prompt = name_and_prompt(model)
    try:
        folder = model_files(name, ["config.json"], download=False)[0].parent
        tokenizer = AutoTokenizer.from_pretrained(folder)
        network = AutoModelForSeq2SeqLM.from_pretrained(folder, use_safetensors=True)
    except (MissingResource, OSError, ValueError, ImportError) as error:
        cause = str(error).strip().splitlines()[0] if Path(name).is_dir() else "it is not on this machine"
        raise MissingResource(
            f"The translation model {name} cannot be loaded: {cause}. Fetch it with `hf download {name}`, "
            "or name a folder that holds it."
        ) from error
    busy = threading.Lock()

    @lru_cache(1024)
    def translate(words: str) -> str:
        with busy:
            given = tokenizer(prompt + words, return_tensors="pt", truncation=True, max_length=2 * MAX_TOKENS)
            tokens = network.generate(**given, max_new_tokens=MAX_TOKENS, do_sample=False)
            return str(tokenizer.decode(tokens[0], skip_special_tokens=True))

    return translate
