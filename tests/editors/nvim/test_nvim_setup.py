"""Ways to set Neovim up, each from a clean profile."""

import shutil
import subprocess
from pathlib import Path

import pytest

from harness.client import REPOSITORY
from tests.editors.nvim.driver import PLUGIN, Neovim, eventually, lua_list, serve, with_plugin
from tests.support.programs import need

pytestmark = pytest.mark.editors


@pytest.fixture
def replaying(model_output):
    model_output.write_text("f(<|cursor|>)")
    return lua_list(serve("--replay", model_output))


@pytest.fixture
def clone(tmp_path):
    """A repository with the plugin as it is now, committed or not."""
    root = tmp_path / "infilld"
    for folder in ("plugin", "editors/nvim"):
        shutil.copytree(REPOSITORY / folder, root / folder)
    git = [need("git"), "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Test"]):
        subprocess.run([*git, *step], cwd=root, check=True, capture_output=True)
    return root


def test_vim_pack_installs_it_from_the_repository(tmp_path, clone, replaying):
    init = f"""
        vim.pack.add({{ "{clone.as_uri()}" }}, {{ load = true, confirm = false }})
        require("infilld").setup({{ cmd = {replaying} }})
    """
    with Neovim(tmp_path, init) as nvim:
        nvim.edit("x = ‸")
        nvim.await_suggestion()
        nvim.type("<Tab>1")
        assert nvim.text() == "x = f(1‸)"
        nvim.type("<Esc>:help infilld<CR>")
        assert nvim.api.current.buffer.name.endswith("doc/infilld.txt")


def test_it_can_be_loaded_on_entering_insert_mode(tmp_path, clone, replaying):
    """The steps that lazy.nvim takes for `event = "InsertEnter"`."""
    init = f"""
        vim.loader.enable()
        vim.o.loadplugins = false
        vim.api.nvim_create_autocmd("InsertEnter", {{ once = true, callback = function()
          vim.opt.runtimepath:prepend([==[{clone}]==])
          vim.cmd.source([==[{clone}/plugin/infilld.lua]==])
          require("infilld").setup({{ cmd = {replaying} }})
        end }})
    """
    with Neovim(tmp_path, init) as nvim:
        nvim.edit("x = ‸")
        nvim.sees("x = f()")


def test_the_help_tags_are_current(tmp_path):
    doc = shutil.copytree(PLUGIN / "doc", tmp_path / "doc")
    with Neovim(tmp_path, "") as nvim:
        nvim.command(f"helptags {doc}")
    assert (doc / "tags").read_text() == (PLUGIN / "doc" / "tags").read_text()


def test_a_missing_server_says_how_to_install_it(tmp_path):
    with Neovim(tmp_path, with_plugin([tmp_path / "absent"])) as nvim:
        nvim.is_told("install.py")
        assert nvim.statusline() == "infilld: error, see :Infilld"
        assert "install.py" in nvim.health()


def test_the_program_may_be_named_from_the_home_folder(tmp_path, model_output):
    program, *arguments = serve("--replay", model_output)
    model_output.write_text("f()")
    home, name = Path(program).parent, Path(program).name
    init = f"vim.env.HOME = [==[{home}]==]" + with_plugin([f"~/{name}", *arguments])
    with Neovim(tmp_path, init) as nvim:
        nvim.edit("x = ‸")
        nvim.sees("x = f()")


@pytest.mark.parametrize(
    "config",
    ["", f"vim.g.loaded_infilld = true vim.opt.runtimepath:prepend([==[{PLUGIN}]==])"],
    ids=["nothing installed", "our lsp config"],
)
def test_the_bare_server_works_with_the_built_in_feature(tmp_path, replaying, config):
    init = f"""
        {config}
        vim.lsp.config("infilld", {{ cmd = {replaying} }})
        vim.lsp.enable("infilld")
        vim.lsp.inline_completion.enable()
        vim.keymap.set("i", "<Tab>", function()
          return vim.lsp.inline_completion.get() and "" or "<Tab>"
        end, {{ expr = true }})
    """
    with Neovim(tmp_path, init) as nvim:
        nvim.edit("x =‸")
        eventually(lambda: nvim.ask_server("infilld/status")["state"], "ready")
        nvim.type(" ")
        nvim.sees("x = f()")
        nvim.type("<Tab>")
        eventually(nvim.text, "x = f(‸)")


def test_a_real_model_completes_a_line(tmp_path, real_model):
    with Neovim(tmp_path, with_plugin(serve("--model", real_model))) as nvim:
        nvim.edit("import numpy as‸")
        nvim.await_suggestion(patience_s=300)
        nvim.type("<M-Down>")
        assert nvim.text() == "import numpy as np‸"
