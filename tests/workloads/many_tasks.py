"""Gathers 10,000 tasks that sleep, and prints a line when the last has begun."""

import asyncio

COUNT = 10000


async def client(number):
    if number == COUNT - 1:
        print(flush=True)
    await asyncio.sleep(9999)


async def main():
    await asyncio.gather(*map(client, range(COUNT)))


asyncio.run(main())
