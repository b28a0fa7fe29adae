"""The commits that the next one will follow."""

from collections.abc import Callable
from datetime import datetime, timedelta, timezone
from functools import lru_cache
from pathlib import Path
from typing import cast

from dulwich.objects import Commit, ObjectID
from dulwich.refs import HEADREF, DiskRefsContainer

from completion.workspace.commit.checkout import Checkout
from completion.workspace.commit.objects import store_in

_MOST_COMMITS = 30


def earlier_commits(checkout: Checkout, spells: Callable[[str], bool]) -> tuple[Commit, ...]:
    """The newest first. `spells` tells whether the message's document has a text."""
    _, head = DiskRefsContainer(checkout.common, checkout.own).follow(HEADREF)
    commits = _from(checkout.common, head) if head else ()
    # The only sign of `--amend`, in any language, is a comment with the date of that commit.
    if commits and spells(_date_of(commits[0])):
        return _from(checkout.common, commits[0].parents[0]) if commits[0].parents else ()
    return commits


@lru_cache(maxsize=4)
def _from(common: Path, head: ObjectID) -> tuple[Commit, ...]:
    """At a merge it follows the merged branch, since the other may have nothing but merges."""
    with store_in(common) as store:
        commits = [cast(Commit, store[head])]
        # A shallow clone lacks the oldest one's parents.
        while len(commits) < _MOST_COMMITS and (ids := commits[-1].parents) and ids[-1] in store:
            commits.append(cast(Commit, store[ids[-1]]))
    return tuple(commits)


def _date_of(commit: Commit) -> str:
    zone = timezone(timedelta(seconds=commit.author_timezone))
    return f"{datetime.fromtimestamp(commit.author_time, zone):%H:%M:%S %Y %z}"
