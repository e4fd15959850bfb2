import threading

import gevent
import pytest

from qner.service.concurrency import Gatherer, Lane
from qner.service.problems import Problem


class Recorder:
    """Passes calls on to a tagger, but fails on "poison"."""

    def __init__(self, tagger):
        self.tagger, self.batches = tagger, []

    def tag(self, text):
        return self.tag_batch([text])[0]

    def tag_batch(self, texts):
        self.batches.append(texts)
        if "poison" in texts:
            raise ValueError
        return self.tagger.tag_batch(texts)


def together(function, arguments):
    def attempt(argument):
        try:
            return function(argument)
        except (ValueError, Problem) as error:
            return error

    greenlets = [gevent.spawn(attempt, argument) for argument in arguments]
    return [greenlet.get(timeout=60) for greenlet in greenlets]


def test_the_questions_of_one_turn_are_tagged_together(tiny, examples):
    texts, recorder = [example.text for example in examples[:10]], Recorder(tiny)
    assert together(Gatherer(recorder).tag, texts) == tiny.tag_batch(texts)
    assert recorder.batches == [texts]


def test_a_question_that_fails_takes_no_other_with_it(tiny):
    good, bad = together(Gatherer(Recorder(tiny)).tag, ["Where is Paris?", "poison"])
    assert good == tiny.tag("Where is Paris?")
    assert isinstance(bad, ValueError)


def test_a_lane_leaves_the_loop_free_and_refuses_what_it_has_no_place_for():
    lane, release = Lane("jobs", 2), threading.Event()
    gevent.spawn_later(0.01, release.set)
    first, second, third = together(lambda _: lane.run(lambda: release.wait(30)), range(3))
    assert first is second is True
    assert (third.status, third.headers["Retry-After"]) == (429, "2")
    for _ in range(3):
        with pytest.raises(ZeroDivisionError):
            lane.run(lambda: 1 / 0)
