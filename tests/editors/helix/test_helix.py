"""Real Helix in a terminal, set up as docs/other-editors.md says."""

import json
import re

import pytest

from harness.client import INFILLD, REPOSITORY
from tests.support.programs import need
from tests.support.terminal import PATIENCE_S, Terminal

pytestmark = pytest.mark.editors

TAB, ENTER, CTRL_S, CTRL_X = "\t", "\r", "\x13", "\x18"


def documented_languages(*flags):
    """The manual's languages.toml, with this checkout's server."""
    manual = (REPOSITORY / "docs" / "other-editors.md").read_text()
    toml = re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1]
    program, *arguments = [*INFILLD, "serve", "--standalone", *map(str, flags)]
    toml = toml.replace('command = "infilld"', f"command = {json.dumps(program)}")
    return toml.replace('["serve"]', json.dumps(arguments))


def test_a_menu_entry_is_inserted_with_its_caret(tmp_path, project, model_output):
    config = tmp_path / "helix"
    config.mkdir()
    (config / "languages.toml").write_text(documented_languages("--replay", model_output))
    (config / "config.toml").write_text('[keys.insert]\nC-s = ":write"\n')
    model_output.write_text("tal_of(<|cursor|>'$1')")
    file = project / "main.py"
    file.write_text("é = to\n")

    homes = {"XDG_CONFIG_HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    with Terminal([need("hx"), file.name], project, **homes) as helix:
        assert helix.draws("main.py")
        helix.type("A")
        # Helix does not say when its servers are up, so ask until this one is.
        for _ in range(PATIENCE_S // 2):
            helix.type(CTRL_X)
            if helix.draws("total_of", patience_s=2):
                break
        else:
            pytest.fail("The menu never had the suggestion.")
        helix.type(f"{TAB}{ENTER}!{CTRL_S}")
        assert helix.draws("written")

    assert file.read_text() == "é = total_of(!'$1')\n"
