"""The calibration of a face network that is known only by its publisher's threshold.

Networks differ widely in their cosines, but much less in how distances compare with the distance at the threshold.
So the rule is one curve in ``-(1 - cosine) / (1 - threshold)``, which is -1 at the threshold and 0 at a perfect match.
"""

import math
from dataclasses import replace

from streamauth.streams.calibration import Calibration

RULE = Calibration((0.042192, 2.5495, 1.0183, -1.33561, 0.40768, 0.30844), 138.738)
"""Fitted by the `--cards` step of the assets' build."""


def from_threshold(threshold: float, rule: Calibration = RULE) -> Calibration:
    """The `rule`, in the cosines of a network with this published threshold."""
    half_s, log_slope, by_quality, even, even_by_quality, even_by_time = rule.curve
    unit = 1 - threshold
    slopes = log_slope - math.log(unit), by_quality
    return replace(rule, curve=(half_s, *slopes, 1 + unit * even, unit * even_by_quality, unit * even_by_time))
