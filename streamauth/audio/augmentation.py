"""Generated rooms, microphones and noises. No recorded noise or room is used."""

from collections.abc import Sequence

import numpy as np

from streamauth.core.arrays import RATE_HZ, Array

Generator = np.random.Generator


def convolve(sound: Array, response: Array) -> Array:
    size = 1 << (len(sound) + len(response)).bit_length()
    spectrum = np.fft.rfft(sound, size) * np.fft.rfft(response.astype(np.float32), size)
    return np.fft.irfft(spectrum)[: len(sound)]


def _response(gain: Array) -> Array:
    """A short linear-phase filter with this gain, which is given on 129 bins up to half the sample rate."""
    return np.roll(np.fft.irfft(gain), 128) * np.hanning(256)


def _filtered(sound: Array, gain: Array) -> Array:
    return convolve(np.pad(sound, (0, 128)), _response(gain))[128:]


_BINS_HZ = np.linspace(1, RATE_HZ / 2, 129)


def _ripple(rng: Generator, depth_db: float) -> Array:
    knots = np.linspace(np.log(300), np.log(RATE_HZ / 2 + 300), rng.integers(3, 10))
    return 10 ** (np.interp(np.log(_BINS_HZ + 300), knots, rng.normal(0, depth_db, len(knots))) / 20)


def band_limited(sound: Array, low_hz: float, high_hz: float) -> Array:
    return _filtered(sound, 1 / (1 + (low_hz / _BINS_HZ) ** 4) / (1 + (_BINS_HZ / high_hz) ** 60))


def over_telephone(sound: Array) -> Array:
    """300 to 3400 Hz, above a line's faint hiss."""
    hiss = np.random.default_rng(len(sound)).normal(0, 1e-3 * sound.std(), len(sound))
    return (band_limited(sound, 300, 3400) + hiss).astype(np.float32)


def through_microphone(sound: Array, rng: Generator, depth_db: float = 4.0) -> Array:
    """An uneven frequency response that loses some bass."""
    return _filtered(sound, _ripple(rng, depth_db) / np.sqrt(1 + (rng.uniform(20, 250) / _BINS_HZ) ** 4))


def in_room(sound: Array, rng: Generator) -> Array:
    """Add a few early reflections and a decaying tail, together from 15 dB under the direct sound to 5 dB over it."""
    decay_s = np.exp(rng.uniform(np.log(0.15), np.log(1.0)))
    time_s = np.arange(int(decay_s * RATE_HZ * 0.7)) / RATE_HZ
    tail = rng.normal(size=len(time_s)) * np.exp(-6.9 * time_s / decay_s) * (time_s > rng.uniform(0.002, 0.012))
    count = rng.integers(2, 12)
    early = np.exp(rng.uniform(np.log(8), np.log(400), count)).astype(int)
    tail[early] += rng.normal(0, rng.uniform(0.2, 1.5) * np.linalg.norm(tail) / np.sqrt(count), count)
    tail = _filtered(tail, _ripple(rng, 3) / np.sqrt(1 + (_BINS_HZ / rng.uniform(1500, 10000)) ** 2))
    tail *= 10 ** (rng.uniform(-15, 5) / 20) / np.linalg.norm(tail)
    tail[0] = 1
    return convolve(sound, tail / np.linalg.norm(tail))


def noise(length: int, rng: Generator, talkers: Sequence[Array] = ()) -> Array:
    """Unit-power noise: a coloured hiss that may flutter, crackle or hum, or a crowd of `talkers`."""
    time_s = np.arange(length) / RATE_HZ
    made = rng.standard_normal(length, np.float32)
    kind = rng.random()
    if talkers and kind < 0.35:
        made *= 0.05
        for index in rng.integers(len(talkers), size=rng.integers(4, 12)):
            voice = np.resize(np.roll(talkers[index], rng.integers(len(talkers[index]))), length)
            made += voice / (voice.std() + 1e-9) * rng.uniform(0.4, 1)
        made = through_microphone(in_room(made, rng), rng, 6)
        return made / made.std()
    if kind > 0.85:
        clicks = (rng.random(length) < rng.uniform(2, 60) / RATE_HZ) * rng.exponential(4, length)
        made *= 1 + convolve(clicks, np.exp(-np.arange(800) / rng.uniform(20, 300)))
    elif kind > 0.65:
        knots = np.arange(0, time_s[-1] + 1, rng.uniform(0.05, 0.5))
        made *= np.exp(np.interp(time_s, knots, rng.normal(0, 0.4, len(knots))))
    made = _filtered(made, _ripple(rng, 5) * (_BINS_HZ + 100) ** -rng.uniform(0, 1.3))
    made /= made.std()
    if rng.random() < 0.2:
        base_hz = rng.choice([50, 60, rng.uniform(80, 1200)])
        made += sum(rng.exponential(1 / k) * np.sin(2 * np.pi * base_hz * k * time_s) for k in range(1, 6))
    return made / made.std()


def noise_for(sound: Array, snr_db: float, rng: Generator, talkers: Sequence[Array] = (), swell_db: float = 0) -> Array:
    """Noise `snr_db` under `sound`, which comes and goes by a further `swell_db` in spells of up to 1.5 s."""
    edges = np.cumsum(rng.uniform(0.2, 1.5, len(sound) * 5 // RATE_HZ + 2)) * RATE_HZ
    loud = (np.searchsorted(edges, np.arange(len(sound))) + rng.integers(2)) % 2
    gain = sound.std() * 10 ** ((swell_db * loud - snr_db) / 20)
    return (noise(len(sound), rng, talkers) * gain).astype(np.float32)


def lobby(sound: Array, rng: Generator, talkers: Sequence[Array] = ()) -> tuple[Array, Array]:
    """The speech as a random noisy place would carry it, and that place's noise. Their sum is what is heard."""
    if rng.random() < 0.6:
        sound = in_room(sound, rng)
    swell_db = rng.uniform(5, 20) if rng.random() < 0.5 else 0
    return sound, noise_for(sound, rng.uniform(3, 22) + swell_db / 3, rng, talkers, swell_db)
