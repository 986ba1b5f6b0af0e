"""WAV and FLAC, against SciPy and soundfile."""

import numpy as np
import pytest
import scipy.io.wavfile
import soundfile
import tilecl as tc
from comparing import assert_same

SAMPLES = np.random.default_rng(1).uniform(-1, 1, (100_001, 3))


@pytest.mark.filterwarnings("ignore::scipy.io.wavfile.WavFileWarning")
@pytest.mark.parametrize("container", ["WAV", "WAVEX", "RF64"])
@pytest.mark.parametrize("encoding", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE"])
def test_a_wav_is_as_scipy_gives_it(tmp_path, container, encoding):
    path = tmp_path / "x.wav"
    for samples in SAMPLES, SAMPLES[:, 0]:
        soundfile.write(path, samples, 22050, encoding, format=container)
        assert_same(tc.load(path), scipy.io.wavfile.read(path)[1])
    assert int(tc.load(path, key="rate")) == 22050
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(ValueError, match="truncated"):
        tc.load(path)


@pytest.mark.parametrize(("encoding", "dtype"), [("PCM_16", "int16"), ("PCM_24", "int32")])
def test_flac(tmp_path, encoding, dtype):
    path = tmp_path / "x.flac"
    soundfile.write(path, SAMPLES, 48000, encoding)
    assert_same(tc.load(path), soundfile.read(path, dtype=dtype)[0])
    whole = path.read_bytes()
    for damaged in whole[:-5000], whole[:9000] + bytes(9) + whole[9009:], b"no sound":
        path.write_bytes(damaged)
        with pytest.raises(ValueError, match="as a recording"):
            tc.load(path)


def test_an_empty_chunk_of_sizes_is_refused(tmp_path):
    path = tmp_path / "x.wav"
    soundfile.write(path, SAMPLES[:30], 8000, format="RF64")
    whole = path.read_bytes()
    path.write_bytes(whole[:16] + bytes(4) + whole[20:])
    with pytest.raises(ValueError, match="ds64"):
        tc.load(path)


def test_a_wav_from_a_pipe_and_one_read_as_raw_values(tmp_path):
    path, samples = tmp_path / "x.wav", np.int16(SAMPLES[:, 0] * 30000)
    scipy.io.wavfile.write(path, 8000, samples)
    assert_same(tc.load(path, dtype="int16", offset=46), samples[1:])
    whole = path.read_bytes()
    path.write_bytes(whole[:4] + b"\xff" * 4 + whole[8:40] + b"\xff" * 4 + whole[44:])
    assert_same(tc.load(path), samples)


@pytest.mark.filterwarnings("ignore::scipy.io.wavfile.WavFileWarning")
@pytest.mark.parametrize("dtype", ["uint8", "int16", "int32", "float32", "float64"])
def test_scipy_reads_what_is_saved(tmp_path, dtype):
    for samples in SAMPLES, SAMPLES[:7, 0], SAMPLES[:0, :2]:
        tc.save(tmp_path / "x.wav", stored := (samples * 100 + 100).astype(dtype), rate=44100)
        rate, read = scipy.io.wavfile.read(tmp_path / "x.wav")
        assert rate == 44100
        np.testing.assert_array_equal(read, stored, strict=True)


def test_what_a_wav_cannot_hold(tmp_path):
    for samples, rate, words in (SAMPLES, None, '"rate"'), (SAMPLES.T, 1, "channels"), (np.arange(3), 1, "int64"):
        with pytest.raises(ValueError, match=words):
            tc.save(tmp_path / "x.wav", samples, rate=rate)
    assert not list(tmp_path.iterdir())
