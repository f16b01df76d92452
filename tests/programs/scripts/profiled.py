"""Real library code under cProfile, which prints its counts as [file, line, calls]."""
import ast
import asyncio
import cProfile
import json
import pstats


async def ticker():
    for _ in range(20):
        await asyncio.sleep(0)


async def together():
    cancelled = asyncio.create_task(ticker())
    await asyncio.sleep(0)
    cancelled.cancel()
    await asyncio.gather(ticker(), ticker(), cancelled, return_exceptions=True)


def measured():
    with open(ast.__file__) as source:
        ast.unparse(ast.parse(source.read()))
    asyncio.run(together())


profile = cProfile.Profile()
profile.runcall(measured)
print(json.dumps([[file, line, row[1]] for (file, line, _), row
                  in pstats.Stats(profile).stats.items() if line]))
