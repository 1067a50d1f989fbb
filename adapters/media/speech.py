"""Voice notes and recordings, transcribed on this machine."""

from io import BytesIO
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from adapters.media.kinds import Job
from adapters.media.limits import MAX_MINUTES, checked
from bot.chat import Problem, Reading

try:
    import av
    from faster_whisper import WhisperModel
except ImportError:
    raise Problem("file.no_speech_extra") from None

_RATE = 16_000
# FFmpeg also opens playlists, which would have it fetch whatever they name.
_CONTAINERS = {"format_whitelist": "ogg,mp3,mp4,wav,flac,aac,matroska,amr,aiff,caf,asf"}


def read(job: Job) -> Reading:
    samples = _samples(job.data)
    # Whisper invents words for silence, and can repeat itself when it is fed its own text.
    segments, _ = _model(job.speech_model).transcribe(
        samples, vad_filter=True, condition_on_previous_text=False
    )
    if not (text := " ".join(segment.text.strip() for segment in segments).strip()):
        raise Problem("file.silent")
    return Reading(checked(text))


def _samples(data: bytes) -> NDArray[np.float32]:
    """faster-whisper's own decoder has no limit on length, and fails with PyAV 19."""
    sound, mono = bytearray(), av.AudioResampler("flt", "mono", _RATE)
    with av.open(BytesIO(data), "r", container_options=_CONTAINERS) as container:
        if not container.streams.audio:
            raise Problem("file.silent")
        _check_length((container.duration or 0) / av.time_base)
        for frame in chain(container.decode(audio=0), [None]):
            sound += b"".join(part.to_ndarray().tobytes() for part in mono.resample(frame))
            _check_length(len(sound) / 4 / _RATE)  # The stated length may be missing or wrong.
    return np.frombuffer(sound, np.float32)


def _check_length(seconds: float) -> None:
    if seconds > MAX_MINUTES * 60:
        raise Problem("file.too_many_minutes", limit=MAX_MINUTES)


def _model(name: str) -> WhisperModel:
    source = str(Path(name).expanduser()) if name.startswith("~") else name
    try:
        return WhisperModel(source, device="cpu", compute_type="int8")
    except OSError, ValueError, RuntimeError:
        raise Problem("file.no_speech_model", name=name) from None
