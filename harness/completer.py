"""A `CompletionService` with the workspace and settings that an editor would give it."""

from dataclasses import replace

from completion.policy.reading import Exclusions, ReadPolicy
from completion.service import CompletionService
from completion.workspace.workspace import Workspace


class Completer:
    def __init__(self, backend, options, root=None, *, name="project", **changes):
        self.exclusions = Exclusions(
            changes.pop("exclude", ()), changes.pop("disabled_languages", ())
        )
        self.options = replace(options, **changes)
        self.service = CompletionService(backend)
        self.workspace = Workspace(root, is_editors_folder=True, name=name)

    def snapshot(self, cursor):
        policy = ReadPolicy(self.workspace.root, [self.exclusions])
        return self.workspace.snapshot(cursor, self.options, policy)

    async def index(self, cursor):
        await self.workspace.refreshed(self.snapshot(cursor))

    async def check(self):
        return await self.service.check(self.options)

    async def complete(self, cursor, **how):
        return await self.service.complete(self.snapshot(cursor), **how)

    async def prefetch(self, cursor, shown=None, on_update=None):
        await self.service.prefetch(self.snapshot(cursor), shown, on_update)

    async def render(self, cursor):
        return await self.service.render(self.snapshot(cursor))
