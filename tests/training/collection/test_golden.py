from qner.entities import Example
from qner.formats import read_examples
from qner.training.fingerprints import fingerprint
from qner.training.golden import (
    CASES,
    FINGERPRINTS,
    WRITTEN_GOLDEN,
    drop_golden,
    golden_fingerprints,
)

MINE, OTHER = Example("Who runs Zorbex?"), Example("Who ran Zorbex?")


def test_carried_golden_questions_are_dropped_however_they_are_typed():
    golden = read_examples(WRITTEN_GOLDEN).examples + read_examples(CASES).examples
    hasty = [Example(f" {example.text.lower().rstrip('?')}") for example in golden]
    assert drop_golden([*golden, MINE, *hasty]) == [MINE]


def test_the_stored_fingerprints_are_used_and_still_mean_what_they_did():
    assert set(FINGERPRINTS.read_text().split()) < golden_fingerprints()
    assert fingerprint("Who runs Zörbex's 2nd café?") == "dc097cae4bebd846"


def test_the_users_own_golden_questions_are_dropped_too():
    assert drop_golden([MINE, OTHER], also=[Example("who runs zorbex")]) == [OTHER]
