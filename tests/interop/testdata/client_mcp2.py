"""A client on mcp 2.x. Its arguments are a URL, or a command that serves on stdio."""

import asyncio
import sys

from mcp import Client, StdioServerParameters
from tour import tour


async def main(target: str, *args: str) -> None:
    server = target if target.startswith("http://") else StdioServerParameters(command=target, args=list(args))
    async with Client(server) as client:
        await tour(client, client.protocol_version)


asyncio.run(main(*sys.argv[1:]))
