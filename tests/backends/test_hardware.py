import os
import subprocess
from types import SimpleNamespace

import pytest

from backends.local import hardware


@pytest.fixture
def cores_of(monkeypatch, tmp_path):
    def usable(system, physical, logical, allowed=None):
        def count(**how):
            return logical if how.get("logical", True) else physical

        monkeypatch.setattr(hardware, "sys", SimpleNamespace(platform=system), raising=False)
        monkeypatch.setattr(hardware, "_SYSFS", tmp_path, raising=False)
        monkeypatch.setattr(hardware.psutil, "cpu_count", count)
        monkeypatch.setattr(os, "cpu_count", count)
        monkeypatch.setattr(
            os, "sched_getaffinity", lambda _: {*(allowed or range(logical))}, False
        )
        return hardware.usable_cores()

    return usable


@pytest.mark.parametrize(
    ("performance", "physical", "logical", "allowed", "threads"),
    [
        (None, 8, 16, None, 8),
        ("0-11", 14, 20, None, 6),
        ("0-1,10-13,22-23", 24, 24, None, 8),
        ("0-3", 10, 12, None, 4),
        ("0-11", 14, 20, range(10, 20), 2),
        ("0-11", 14, 20, range(12, 15), 3),
    ],
)
def test_intels_efficiency_cores_get_no_thread(
    cores_of, tmp_path, performance, physical, logical, allowed, threads
):
    if performance:
        (tmp_path / "devices/cpu_core").mkdir(parents=True)
        (tmp_path / "devices/cpu_core/cpus").write_text(f"{performance}\n")
    assert cores_of("linux", physical, logical, allowed) == threads


@pytest.mark.parametrize(("performance", "threads"), [("6\n", 6), ("2\n", 2), ("", 10)])
def test_apples_efficiency_cores_get_no_thread(cores_of, monkeypatch, performance, threads):
    monkeypatch.setattr(subprocess, "run", lambda *_, **_how: SimpleNamespace(stdout=performance))
    assert cores_of("darwin", 10, 10) == threads


@pytest.mark.parametrize(("idle_s", "own_s", "cores"), [(6, 2, 8), (0.1, 1.5, 2), (0, 0.1, 1)])
def test_only_free_cores_get_a_thread(monkeypatch, idle_s, own_s, cores):
    def at(now, idle, own):
        clock = SimpleNamespace(monotonic=lambda: now, process_time=lambda: own)
        monkeypatch.setattr(hardware, "time", clock)
        monkeypatch.setattr(hardware.psutil, "cpu_times", lambda: SimpleNamespace(idle=idle))

    at(0, 0, 0)
    free_cores = hardware.FreeCores()
    at(1, idle_s, own_s)
    assert free_cores() == cores
