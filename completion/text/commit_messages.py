"""A commit message, apart from what git puts around it."""

import re

# The language id of VS Code's Source Control box, for which no git is waiting.
MESSAGE_BOX = "scminput"
_LANGUAGE_IDS = ("gitcommit", "git-commit", MESSAGE_BOX)
_FILE_NAMES = ("COMMIT_EDITMSG", "MERGE_MSG", "SQUASH_MSG")
# These are the characters that `core.commentChar = auto` chooses from.
_COMMENT = re.compile(r"^[#;@!$%^&|:](?:[ \t].*)?(?:\n|\Z)", re.MULTILINE)
# Below the scissors, `git commit -v` has the text of every file, excluded or not.
_DIFF = re.compile(r"^(?:.{1,20} -{24} >8 -{24}|diff --git |@@ -\d)", re.MULTILINE)


def is_commit_message(path: str, language_id: str) -> bool:
    return language_id in _LANGUAGE_IDS or path.rpartition("/")[2] in _FILE_NAMES


def has_diff(text: str) -> bool:
    return bool(_DIFF.search(text))


def message_around(before: str, after: str) -> tuple[str, str]:
    """Without git's comments, which name excluded files, and without the diff below."""
    above, line_break, line = before.rpartition("\n")
    rest, _, below = _DIFF.split(after, maxsplit=1)[0].partition("\n")
    below = _COMMENT.sub("", below).rstrip()
    return _COMMENT.sub("", above + line_break) + line, f"{rest}\n{below}".rstrip("\n") + "\n"
