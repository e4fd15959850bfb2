"""Make scores mean what they say."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from qner.entities import Example
from qner.tagger import UNCALIBRATED, Calibration, Tagger, log_odds
from qner.techniques import Weights

# With fewer right or wrong spans than this, a fit would be mostly noise.
_FEWEST = 5


def calibrate(weights: Weights, unseen: Sequence[Example]) -> Calibration:
    """Fit Platt scaling on examples that `weights` was not trained on."""
    found = Tagger(weights).tag_batch(example.text for example in unseen)
    verdicts = [
        (log_odds(entity.score), entity.span in example.spans)
        for example, entities in zip(unseen, found, strict=True)
        for entity in entities
    ]
    odds, right = np.reshape(verdicts, (-1, 2)).T
    if min(right.sum(), len(right) - right.sum()) < _FEWEST:
        return UNCALIBRATED
    line = LogisticRegression().fit(odds[:, None], right)
    if line.coef_.item() < 0:  # The model's own scores say nothing, so give its precision.
        return Calibration(0.0, log_odds(float(right.mean())))
    return Calibration(line.coef_.item(), line.intercept_.item())
