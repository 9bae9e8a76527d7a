"""WordNet's database files (wndb(5WN)), read in one pass: NLTK's reader takes ten times as long over all."""

import zipfile
from dataclasses import dataclass, field
from pathlib import Path

from analysis.errors import AnalysisError

PARTS_OF_SPEECH = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}

# The rules of detachment of morphy(7WN).
_ENDINGS = (
    *(("s", ""), ("ses", "s"), ("xes", "x"), ("zes", "z"), ("ches", "ch"), ("shes", "sh"), ("men", "man")),
    *(("ies", "y"), ("es", ""), ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", "")),
)
# Hypernyms, hyponyms, holonyms, meronyms, attributes, entailments, causes, similar, see also, pertainyms.
_RELATIONS = {"@", "@i", "~", "~i", "#m", "#s", "#p", "%m", "%s", "%p", "=", "*", ">", "&", "^", "\\", "<"}


@dataclass
class WordNet:
    """`lemmas` and `glosses` have an entry for each synset, and `links` are pairs of related synsets."""

    lemmas: list[list[str]] = field(default_factory=list)
    glosses: list[str] = field(default_factory=list)
    links: list[tuple[int, int]] = field(default_factory=list)
    irregular: dict[str, str] = field(default_factory=dict)


def read_wordnet(path: Path) -> WordNet:
    try:
        return _read(path if path.is_dir() else zipfile.Path(path, "wordnet/"))
    except (zipfile.BadZipFile, FileNotFoundError, LookupError, ValueError) as error:
        raise AnalysisError(f"{path} is not a complete WordNet. Delete it and fetch it again.") from error


def regular_stems(word: str) -> list[str]:
    """What the word could be an inflection of. Most are not words."""
    return [word[: -len(end)] + base for end, base in _ENDINGS if word.endswith(end) and len(word) > 3]


def _read(folder: Path | zipfile.Path) -> WordNet:
    wordnet = WordNet()
    synsets: dict[str, int] = {}
    pointers = []
    for letter, part in PARTS_OF_SPEECH.items():
        for line in (folder / f"data.{part}").read_text(encoding="utf-8").splitlines():
            if line.startswith(" "):  # The licence.
                continue
            head, _, gloss = line.partition(" | ")
            cells = head.split()
            synset = synsets[cells[0] + letter] = len(synsets)
            end = 4 + 2 * int(cells[3], 16)
            wordnet.lemmas.append([lemma.partition("(")[0].lower() for lemma in cells[4:end:2]])
            wordnet.glosses.append(gloss)
            for at in range(end + 1, end + 1 + 4 * int(cells[end]), 4):
                if cells[at] in _RELATIONS:
                    pointers.append((synset, cells[at + 1] + cells[at + 2].replace("s", "a")))
        for line in (folder / f"{part}.exc").read_text(encoding="utf-8").splitlines():
            wordnet.irregular.setdefault(*line.split()[:2])
    wordnet.links = [(synset, synsets[target]) for synset, target in pointers]
    return wordnet
