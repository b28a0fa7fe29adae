"""`may_read` agrees with `git check-ignore`."""

import os
import random
import subprocess

import pytest

from completion.policy.reading import Exclusions, ReadPolicy
from tests.support.mutation import FUZZ

NAMES = ["a", "b", "ab", "A", "a.py", "b.c", "a b", "é", "[a]", "#a", "!b"]
GLOBS = [
    "*",
    "**",
    "?",
    "a*",
    "*.py",
    "[ab]",
    "[!a]*",
    "a**b",
    "***",
    "\\[a]",
    "\\#a",
    "\\!b",
    "[a",
]


def git(folder, *arguments, **how):
    command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.org", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, **how)


def some_patterns(rng):
    def pattern():
        parts = rng.choices(NAMES + GLOBS, k=rng.choice([1, 1, 1, 2, 3]))
        start, end = rng.choice(["", "", "", "/", "!", "!/"]), rng.choice(["", "", "", "/", " "])
        return (start + "/".join(parts) + end).encode()

    lines = [b"# caf\xe9", *(pattern() for _ in range(rng.randint(0, 4)))]
    return rng.choice([b"\n", b"\r\n"]).join(lines) + b"\n"


@pytest.mark.parametrize("seed", range(60 * FUZZ))
def test_it_ignores_what_git_ignores(tmp_path, monkeypatch, seed):
    rng, root = random.Random(seed), tmp_path / "main"
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    git(tmp_path, "init", "main", check=True)
    git(root, "config", "core.ignoreCase", str(seed % 5 == 0))
    rules = [root / ".git/info/exclude", tmp_path / "git/ignore"]
    if seed % 4 == 1:
        git(root, "config", "--global", "core.excludesFile", "~/mine")
        rules.append(tmp_path / "mine")
    if seed % 3 == 0:
        git(root, "commit", "--allow-empty", "-m", "Start", check=True)
        git(root, "worktree", "add", "../tree", check=True)
        root = tmp_path / "tree"
    paths = {root.joinpath(*rng.choices(NAMES, k=rng.randint(1, 4))) for _ in range(60)}
    folders = sorted(
        {folder for path in paths for folder in path.parents if root in folder.parents}
    )
    files = sorted(paths - {*folders})
    rules += [folder / ".gitignore" for folder in [root, *rng.sample(folders, 6)]]
    for path in files + rules:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(some_patterns(rng))

    asked = b"\0".join(map(os.fsencode, files))
    said = git(root, "check-ignore", "--stdin", "-z", input=asked).stdout.split(b"\0")[:-1]
    policy = ReadPolicy(rng.choice([root, *folders[:2]]))
    ours = {str(file) for file in files if not policy.may_read(file)}
    assert ours == set(map(os.fsdecode, said))


def test_a_backslash_in_exclude_parts_folders_on_windows(project, monkeypatch):
    monkeypatch.setattr(os, "sep", "\\")
    policy = ReadPolicy(project, [Exclusions(("clients\\acme",))])
    assert not policy.may_read(project / "clients/acme/main.py")
    assert policy.may_read(project / "clients/other/main.py")
