"""tasks.py CALLS: one_round() runs twenty tasks; each suspends once and makes so many calls."""

import asyncio
import sys

CALLS = int(sys.argv[1])
loop = asyncio.new_event_loop()


def tiny(n):
    return n


async def handler():
    await asyncio.sleep(0)
    for n in range(CALLS):
        tiny(n)


async def serve():
    await asyncio.gather(*(handler() for _ in range(20)))


def one_round():
    loop.run_until_complete(serve())
