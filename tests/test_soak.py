from backends.daemon.address import Address
from harness.soak.run import FAULTS, soak
from infilld import __version__


async def test_a_short_soak(tmp_path):
    counts = (await soak(tmp_path, Address.of(__version__), 1500, kills=2, seed=1)).counts
    assert {name: counts[name] for name in FAULTS if counts[name]} == {}
    assert all(
        counts[name]
        for name in ("Documents compared", "Probes compared", "Suggestions with a caret")
    )
