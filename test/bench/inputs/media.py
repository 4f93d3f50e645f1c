"""Pictures and sound."""

import array
import itertools
import math
import struct

from .source import Source


def image(training: bool) -> bytes:
    """A PPM picture with smooth areas, hard edges and sensor noise."""
    source = Source(training)
    width, height = (640, 480) if training else (1000, 700)
    waves = [(source.uniform(0.004, 0.05), source.uniform(0.004, 0.05)) for _ in range(3)]
    tiles = [source.choice([0, 0, 0, -50, 40]) for _ in range(61)]
    pixels = bytearray()
    for y, x in itertools.product(range(height), range(width)):
        tile = tiles[((x + y // 3) // 70 * 7 + y // 55) % len(tiles)]
        light = 128 + tile + source.random() * (14 if tile else 3)
        pixels += bytes(int(light + 70 * math.sin(x * a) * math.cos(y * b)) for a, b in waves)
    return f"P6\n{width} {height}\n255\n".encode() + pixels


def resonate(signal: list[float], hertz: float) -> list[float]:
    radius = 0.95
    pull = 2 * radius * math.cos(2 * math.pi * hertz / 8000)
    output = [0.0, 0.0]
    for sample in signal:
        output.append(sample + pull * output[-1] - radius ** 2 * output[-2])
    return output[2:]


def speech(training: bool) -> bytes:
    """Vowels, hisses and pauses, as 16-bit samples at 8 kHz: a low voice, or a high one."""
    source = Source(training)
    samples: list[int] = []
    while len(samples) < 8000 * (40 if training else 60):
        length, kind = source.randint(400, 2000), source.random()
        period = int(8000 / source.gauss(115 if training else 210, 15))
        sound = [float(i % period == 0) if kind < 0.6 else source.gauss(0, 1)
                 for i in range(length)]
        for low, high in ((300, 800), (900, 2200), (2400, 3200)) if kind < 0.6 else ((2500, 3600),):
            sound = resonate(sound, source.uniform(low, high))
        peak = source.uniform(3000, 16000) * (1 if kind < 0.6 else 0.2 if kind < 0.8 else 0)
        gain = peak / max(abs(sample) for sample in sound)
        samples += (int(gain * math.sin(math.pi * i / length) * sample
                        + source.gauss(0, 15 if training else 50))
                    for i, sample in enumerate(sound))
    return struct.pack(f"<{len(samples)}h", *samples)


def music(training: bool) -> bytes:
    """Plucked strings and drums, as 16-bit stereo samples at 44.1 kHz: a slow or a fast tune."""
    source = Source(training)
    beat = 22050 if training else 13230

    def note(period: int) -> list[float]:
        """The Karplus-Strong method: a burst of noise goes round a delay line that smooths it."""
        sound = [source.uniform(-6000, 6000) for _ in range(period + 1)]
        for _ in range(beat - len(sound)):
            sound.append((sound[-period] + sound[-period - 1]) * 0.498)
        return sound

    notes = [note(round(400 / 2 ** (step / 12))) for step in range(24)]
    drums = [[source.gauss(0, loudness) * 0.999 ** i for i in range(beat)]
             for loudness in (0, 900, 2500)]
    samples = array.array("h")
    for _ in range(44100 * (15 if training else 35) // beat):
        for low, high, drum in zip(*source.sample(notes, 2), source.choice(drums)):
            samples.extend((int(low + high / 3 + drum), int(low / 2 + high + drum)))
    return samples.tobytes()
