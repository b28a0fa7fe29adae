import asyncio

from completion.scheduler import Priority, Scheduler


async def test_only_the_newest_job_runs():
    scheduler, ran = Scheduler(), []

    async def work():
        ran.append(asyncio.current_task())

    jobs = [scheduler.submit(Priority.REQUEST, "a", work) for _ in range(20)]
    await asyncio.wait(jobs)
    assert ran == jobs[-1:]


async def test_a_prefetch_waits_for_a_request_and_a_request_ends_a_prefetch():
    scheduler, gate, started = Scheduler(), asyncio.Event(), asyncio.Event()

    async def prefetch():
        started.set()
        await asyncio.Event().wait()

    request = scheduler.submit(Priority.REQUEST, "a", gate.wait)
    waiting = scheduler.submit(Priority.PREFETCH, "a", prefetch)
    for _ in range(9):
        await asyncio.sleep(0)
    assert not started.is_set()
    gate.set()
    await started.wait()
    await asyncio.wait([waiting, scheduler.submit(Priority.REQUEST, "b", gate.wait)])
    assert (request.cancelled(), waiting.cancelled()) == (False, True)


async def test_a_change_ends_only_its_own_documents_jobs():
    scheduler = Scheduler()
    request = scheduler.submit(Priority.REQUEST, "a", lambda: asyncio.sleep(0))
    prefetch = scheduler.submit(Priority.PREFETCH, "b", lambda: asyncio.sleep(0))
    scheduler.cancel("a")
    await asyncio.wait([request, prefetch])
    assert (request.cancelled(), prefetch.cancelled()) == (True, False)


async def test_an_inserted_job_runs_after_a_request_and_before_the_prefetch_that_it_displaces():
    scheduler, ran = Scheduler(), []

    def work(name):
        async def run():
            await asyncio.sleep(0)
            ran.append(name)

        return run

    scheduler.submit(Priority.REQUEST, "a", work("request"))
    scheduler.submit(Priority.PREFETCH, "a", work("prefetch"))
    scheduler.insert(Priority.NEXT_EDIT, "a", work("next edit"))
    for _ in range(30):
        await asyncio.sleep(0)
    assert ran == ["request", "next edit", "prefetch"]
