import numpy as np
import pytest

from qner.features import FEATURES
from qner.lexicon import Lexicon
from qner.scoring import score
from qner.tagger import Tagger
from qner.training.lessons import examples_to_lessons, pad

torch = pytest.importorskip("torch")


def test_a_student_learns_and_serves_the_same_without_torch(examples):
    from qner.training.teaching.export import export
    from qner.training.teaching.inputs import Embedder, feature_table
    from qner.training.teaching.learner import Learner
    from qner.training.teaching.student import Student

    torch.manual_seed(0)
    lessons, lexicon = examples_to_lessons(examples[200:240] * 3), Lexicon.empty()
    sentences = [lesson.sentence for lesson in lessons]
    table = feature_table(sentences, lexicon, features=FEATURES, most=5000)
    embedder = Embedder(table, lexicon, dropout=0.1)
    learner = Learner(embedder, Student(embedder.width, hidden=32, layers=2, dropout=0.0))
    learner.fit([lessons] * 25, rate=0.005, cells=100, seed=0)

    tagger = Tagger(export(learner))
    taught = pad([lesson.targets for one in sentences for lesson in learner.label([one])])
    served = np.exp(tagger.technique.scores(sentences)) * taught.any(axis=2, keepdims=True)
    assert served == pytest.approx(taught, abs=0.05)
    found = tagger.tag_batch(example.text for example in examples[200:240])
    assert score(examples[200:240], found)["f_measure"] > 0.8
