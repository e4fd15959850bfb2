"""The model-written, model-labelled questions that the project carries."""

from pathlib import Path

from qner.entities import Example
from qner.formats import read_examples


def written_questions(name: str = "*") -> list[Example]:
    paths = sorted(Path(__file__).parent.glob(f"{name}.xml.txt"))
    return [example for path in paths for example in read_examples(path, format="xml").examples]
