"""The steps of docs/chain.md as a vectorised NumPy, SciPy and PyWavelets script.

It is the peer of `cordscan inspect` on raw 16-bit samples, and works on the same tiles. Where it
differs it does less: it bridges no faults, follows no wandering phase, and has fewer features.
"""

from typing import Any

import numpy as np
import pywt
from numpy.typing import NDArray
from scipy import ndimage, signal

Array = NDArray[Any]

HOP, MARGIN, CONTEXT = 16384, 4096, 512
SCALES, THRESHOLD = 8, 8.0
NARROW = np.array([1, 4, 6, 4, 1]) / 16
WIDE = np.array([1, 0, 4, 0, 6, 0, 4, 0, 1]) / 16


def deviation(x: Array) -> Array:
    """Each channel's robust standard deviation, from about 1,000 of its values."""
    sampled = np.abs(x[:, :: (x.shape[1] // 1024) | 1])
    return np.asarray(np.median(sampled, axis=1, keepdims=True) / 0.6745 + 1e-12)


def cells(x: Array, size: int) -> Array:
    return x[:, : x.shape[1] // size * size].reshape(len(x), -1, size)


def stretched(values: Array, size: int, length: int) -> Array:
    """A value for each cell, as one for each sample."""
    return values[..., np.minimum(np.arange(length) // size, values.shape[-1] - 1)]


def remove_spikes(x: Array) -> Array:
    """Works in place, and returns each channel's white noise."""
    level = (x[:, 1:-3] + x[:, 3:-1]) / 2
    height = np.abs(x[:, 2:-2] - level)
    noise: Array = deviation(height) / np.sqrt(1.5)
    channel, at = np.nonzero(height > 4.5 * noise)
    tall, middle = height[channel, at], level[channel, at]
    shoulders = np.abs(middle - (x[channel, at] + x[channel, at + 4]) / 2)
    sharp = (shoulders < 0.3 * tall) & (
        np.abs(x[channel, at + 3] - x[channel, at + 1]) < 0.7 * tall
    )
    x[channel[sharp], at[sharp] + 2] = middle[sharp]
    return noise


def has_faults(x: Array) -> bool:
    """Whether a channel is dead or clipped somewhere."""
    same = x[:, 1:] == x[:, :-1]
    at_limit = (x == x.max(axis=1, keepdims=True)) | (x == x.min(axis=1, keepdims=True))
    clipped = same[:, :-2] & same[:, 1:-1] & same[:, 2:] & at_limit[:, 3:]
    return bool(cells(same, 16).all(axis=2).any() or clipped.any())


def remove_waves(x: Array, noise: Array) -> None:
    starts = np.linspace(0, x.shape[1] - 2048, 7).astype(int)
    segments = np.stack([x[:, start : start + 2048] for start in starts]) / noise
    power = np.median(signal.periodogram(segments, window="hann")[1].sum(axis=1), axis=0)
    floor = ndimage.median_filter(power, 31)
    lines = [k for k in signal.find_peaks(power, 6 * floor, distance=3)[0] if 6 <= k < 1022]
    for k in sorted(lines, key=lambda k: -power[k])[:5]:
        period = 2048 / np.average(np.arange(k - 2, k + 3), weights=power[k - 2 : k + 3])
        hop = round(period * max(np.ceil(32 / period), 2))
        parts = cells(x, hop)
        within = np.exp(2j * np.pi * np.arange(hop) / period)
        between = np.exp(2j * np.pi * np.arange(parts.shape[1]) * hop / period)
        basis = np.stack([within.real - within.real.mean(), within.imag - within.imag.mean()])
        seen = parts @ basis.T * (2 / hop)
        steady = (seen[..., 0] - 1j * seen[..., 1]) / between
        both = ndimage.median_filter(np.stack([steady.real, steady.imag]), (1, 1, 13))
        wave = (both[0] + 1j * both[1]) * between
        parts -= np.stack([wave.real, -wave.imag], axis=-1) @ basis


def snr(band: Array, scale: int, bursts: Array) -> Array:
    """The highest ratio of any channel to its local noise."""
    size, cell = np.abs(band), max(128 >> scale, 32)
    loudness = np.sort(cells(cells(size, cell // 4).mean(axis=2), 4), axis=2)[..., 1]
    local = ndimage.maximum_filter1d(ndimage.median_filter(loudness, (1, 9)), 9, axis=1)
    rise = np.clip(local / np.median(loudness, axis=1, keepdims=True), 1, 3)
    level = np.maximum(stretched(rise, cell, band.shape[1]), bursts) * deviation(band)
    return np.asarray((size / level).max(axis=0))


def covered(x: Array, noise: Array) -> Array:
    """The samples under a lobe that stands out, at the finest scale that shows it."""
    length = x.shape[1]
    roughness = cells(np.abs(np.diff(x, 2)), 64).mean(axis=2) / (1.95 * noise)
    typical = ndimage.maximum_filter1d(np.median(roughness, axis=0), 3)
    bursts = stretched(np.clip(typical, 1, 6), 64, length)
    marked = np.zeros(length, bool)
    for scale in range(SCALES):
        if x.shape[1] < 48:
            break
        smooth = ndimage.correlate1d(x, NARROW, mode="mirror")
        band = smooth - ndimage.correlate1d(smooth, WIDE, mode="mirror")
        x, overall = smooth[:, ::2], deviation(band)
        unit = band / overall
        views = [band, unit[:-2] + unit[1:-1] + unit[2:]]
        if scale >= 3:
            unit -= np.median(band, axis=0) / overall
            views.append(unit[:-2] + unit[1:-1] + unit[2:])
        best = np.max([snr(view, scale, bursts[:: 1 << scale]) for view in views], axis=0)
        best[:4] = best[-4:] = 0
        explained = ndimage.maximum_filter1d(marked, 16 << scale)[:: 1 << scale]
        lobes = ndimage.maximum_filter1d((best >= THRESHOLD) & ~explained, 7)
        marked |= np.repeat(lobes, 1 << scale)[:length]
    return marked


def describe(x: Array, start: int, end: int) -> list[float]:
    first = max(start - CONTEXT, 0)
    bands = pywt.wavedec(x[:, first : end + CONTEXT], "db4", level=2)
    cleaned = pywt.waverec([bands[0], *map(np.zeros_like, bands[1:])], "db4")
    waves = cleaned[:, start - first : end - first] - np.median(cleaned, axis=1, keepdims=True)
    heights = np.ptp(waves, axis=1)
    wave = waves[heights.argmax()]
    size = np.abs(wave)
    packet = pywt.WaveletPacket(wave, "db4", "periodization", maxlevel=4)
    energies = [np.square(band.data).mean() for band in packet.get_level(4, "freq")]
    moments = [np.mean(size**power) for power in (0.5, 1, 2, 4)]
    return [size.max(), heights.max(), heights.sum(), wave.var(), *moments, *energies]


def inspect(path: str, channels: int, splice_gap: int) -> Array:
    """A row for each finding: its first sample, its end, and its features."""
    rows = np.memmap(path, "<i2", "r").reshape(-1, channels)
    findings = []
    for core in range(0, len(rows), HOP):
        first = max(min(core - MARGIN, len(rows) - HOP), 0)
        x = np.ascontiguousarray(rows[first : core + HOP + MARGIN].T, dtype=float)
        noise = remove_spikes(x)
        if has_faults(x):
            raise ValueError("this script can't bridge faults")
        remove_waves(x, noise)
        edges = np.flatnonzero(np.diff(covered(x, noise), prepend=False, append=False))
        starts, ends = edges[::2], edges[1::2]
        apart = np.flatnonzero(starts[1:] - ends[:-1] > splice_gap)
        baseline = ndimage.median_filter(cells(x, 128).mean(axis=2), (1, 31))
        x -= stretched(baseline, 128, x.shape[1])
        for start, end in zip(
            np.r_[starts[:1], starts[apart + 1]], np.r_[ends[apart], ends[-1:]], strict=True
        ):
            if core <= first + start < core + HOP:
                findings.append([first + start, first + end, *describe(x, start, end)])
    return np.array(findings)
