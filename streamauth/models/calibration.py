"""The numbers that turn a stream's score into a log-likelihood ratio."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Calibration:
    curve: tuple[float, float, float, float, float, float]
    """See `streamauth.scoring.fusion.log_ratios`."""
    trust: float
    """The stream's weight among those of its modality. It grows with how well the stream tells people apart."""
    limit: float = 60.0
    """The most evidence, in nats, that the stream may give for a match."""
