"""Git's objects. Dulwich's `Repo` is not used: it follows a repository's config, and may write."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from dulwich.object_format import SHA1, SHA256
from dulwich.object_store import DiskObjectStore
from dulwich.objects import ObjectID, RawObjectID
from dulwich.pack import Pack, take_msb_bytes

from completion.policy.git import stamp_of, text_of
from completion.workspace.walk import MAX_FILE_BYTES

_MAX_LOOSE_BYTES = 2**24
# In a pack, a header of three bytes holds any size below 256 KB.
_SMALL_HEADER_BYTES = 3
_MOST_DELTAS = 250
_USES_SHA256 = re.compile(r"^[ \t]*objectformat *= *sha256", re.MULTILINE | re.IGNORECASE)


@contextmanager
def store_in(common: Path) -> Iterator[DiskObjectStore]:
    form = SHA256 if _USES_SHA256.search(text_of(common / "config")) else SHA1
    store = DiskObjectStore(
        common / "objects", object_format=form, loose_object_size_limit=_MAX_LOOSE_BYTES
    )
    with closing(store):
        yield store


def text_in(store: DiskObjectStore, blob: ObjectID) -> str | None:
    """None for one that is binary, missing, or too large, which is then never unpacked."""
    if not _may_be_small(store, blob):
        return None
    _, data = store.get_raw(blob)
    is_text = len(data) <= MAX_FILE_BYTES and b"\0" not in data
    return data.decode("utf-8-sig", errors="replace") if is_text else None


def _may_be_small(store: DiskObjectStore, blob: ObjectID) -> bool:
    if pack := next((pack for pack in store.packs if blob in pack), None):
        return _is_small_in(pack, pack.index.object_offset(blob))
    if loose := stamp_of(Path(store.path, blob[:2].decode(), blob[2:].decode())):
        return loose[0] <= MAX_FILE_BYTES
    others = (other for other in store.alternates if isinstance(other, DiskObjectStore))
    return any(_may_be_small(other, blob) for other in others)


def _is_small_in(pack: Pack, offset: int) -> bool:
    """A small delta may have a huge base."""
    with Path(pack.data.path).open("rb") as file:
        for _ in range(_MOST_DELTAS):
            file.seek(offset)
            if len(take_msb_bytes(file.read)[0]) > _SMALL_HEADER_BYTES:
                break
            match pack.data.get_unpacked_object_at(offset).delta_base:
                case int(distance):
                    offset -= distance
                case bytes(base):
                    offset = pack.index.object_offset(RawObjectID(base))
                case _:
                    return True
    return False
