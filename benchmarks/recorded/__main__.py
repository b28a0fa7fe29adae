import asyncio

from benchmarks.recorded.run import main

asyncio.run(main())
