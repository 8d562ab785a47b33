"""The numbers that turn a stream's score into a log-likelihood ratio."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Calibration:
    curve: tuple[float, float, float, float, float, float]
    """See `streamauth.scoring.fusion.log_ratios`."""
    trust: float
    """The square of the right person's mean evidence. It sets the stream's weight among those of its modality."""
    limit: float = 60.0
    """The most evidence, in nats, that the stream may give for a match."""
    knee: float = 60.0
    """Past this many nats, evidence grows at half the rate."""
