"""A client on mcp 1.x. Its arguments are a URL, or a command that serves on stdio."""

import asyncio
import sys

from mcp import ClientSession, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client
from tour import tour


async def main(target: str, *args: str) -> None:
    if target.startswith("http://"):
        transport = streamable_http_client(target)
    else:
        transport = stdio_client(StdioServerParameters(command=target, args=list(args)))
    async with transport as streams, ClientSession(streams[0], streams[1]) as session:
        await tour(session, str((await session.initialize()).protocolVersion))


asyncio.run(main(*sys.argv[1:]))
