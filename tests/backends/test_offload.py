"""The choice of GPU layers, against a pretended GPU. tests/test_gpu.py offloads."""

import pytest

from backends.local.llama import native
from backends.local.llama.loading import wanted_gpu_layers
from backends.local.llama.offload import Footprint, layers_that_fit
from backends.local.spec import ModelSpec
from harness.backend import loaded
from harness.tiny_gguf import WITH_MTP

GIGABYTE = 2**30
SEVEN_B = Footprint(layers=29, weight_bytes=8 * GIGABYTE, kv_bytes=2048, trained_window=32768)


def test_the_kv_cache_counts():
    assert layers_that_fit(SEVEN_B, 8192, 10 * GIGABYTE) == 29
    assert layers_that_fit(SEVEN_B, 32768, 10 * GIGABYTE) == 27
    assert layers_that_fit(SEVEN_B, 8192, GIGABYTE // 2) == 0


@pytest.fixture
def gpu_with_room_for(monkeypatch):
    def pretend(most_layers, free_bytes=80 * GIGABYTE):
        attempts = []

        class Model(native.Model):
            def __init__(self, path, gpu_layers):
                attempts.append(gpu_layers)
                if gpu_layers > most_layers:
                    raise native.NativeError("out of memory")
                super().__init__(path, 0)
                self.gpu_layers = gpu_layers

        monkeypatch.setattr(native, "gpus", lambda: [native.Gpu("Card", free_bytes)])
        monkeypatch.setattr(native, "footprint", lambda _: SEVEN_B)
        monkeypatch.setattr(native, "Model", Model)
        return attempts

    return pretend


@pytest.mark.parametrize(
    ("setting", "room", "expected"),
    [(None, 29, [29]), (None, 15, [29, 21, 14]), (None, 0, [29, 21, 14, 7, 0]), (8, 6, [8, 6])],
)
def test_steps_down_and_says_so(tiny_model, gpu_with_room_for, setting, room, expected):
    attempts = gpu_with_room_for(room)
    with loaded(tiny_model, gpu_layers=setting) as backend:
        assert attempts == expected
        assert backend.info.device.startswith(f"GPU (Card, {expected[-1]}/" if room else "CPU")
        assert ("Too little VRAM" in backend.info.warning) == (len(expected) > 1)


def test_tries_only_what_fits_the_free_vram(tiny_model, gpu_with_room_for):
    attempts = gpu_with_room_for(29, free_bytes=4 * GIGABYTE)
    with loaded(tiny_model, gpu_layers=None) as backend:
        assert attempts == [11]
        assert "11 of 29 layers" in backend.info.warning


def test_reads_a_footprint_without_the_weights(tiny_model):
    footprint = native.footprint(tiny_model)
    assert footprint.layers > 1
    assert footprint.kv_bytes > 0


def test_mtp_layers_count(tiny_file):
    assert native.footprint(tiny_file(WITH_MTP)).layers == WITH_MTP.size.layers + 1


def test_every_shard_counts(shards, tiny_model):
    assert native.footprint(shards[0]) == native.footprint(tiny_model)


@pytest.mark.parametrize(("setting", "wanted"), [(None, 29), (99, 29), (8, 8), (0, 0)])
def test_more_layers_than_the_model_has_are_the_same_as_auto(
    tiny_model, gpu_with_room_for, setting, wanted
):
    gpu_with_room_for(29)
    assert wanted_gpu_layers(tiny_model, ModelSpec(gpu_layers=setting)) == wanted
