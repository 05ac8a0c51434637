"""Asks each decision tool what an assistant would, on mcp 1.x or 2.x, which check results against their schemas.

Its arguments are a URL, or a command that serves on stdio. It prints what it saw, as JSON.
"""

import asyncio
import json
import sys
from typing import Any

import mcp
from mcp.client.streamable_http import streamable_http_client
from tour import Caller


async def ask(client: Caller) -> None:
    async def call(name: str, **arguments: object) -> dict[str, Any]:
        return (await client.call_tool(name, arguments)).model_dump(by_alias=True, mode="json")

    async def answer(name: str, **arguments: object) -> dict[str, Any]:
        result = await call(name, **arguments)
        assert not result["isError"], result
        return result["structuredContent"]

    tools = (await client.list_tools()).model_dump(by_alias=True)["tools"]
    first = await answer("list_to_order", limit=1)
    rest = await answer("list_to_order", cursor=first["next_cursor"])
    forecast = await answer("forecast_item", sku="TEA", period="week", periods=3)
    nut = (await answer("explain_item", sku="NUT"))["item"]
    take = await answer("record_take", recommendation_id=nut["recommendation_id"], quantity=1)
    print(json.dumps({
        "read_only": sorted(t["name"] for t in tools if t["outputSchema"] and t["annotations"]["readOnlyHint"]),
        "to_order": sorted(item["sku"] for item in first["items"] + rest["items"]),
        "source": first["sources"][0]["state"],
        "held": [item["sku"] for item in (await answer("list_holds"))["items"]],
        "to_chase": [line["ref"] for item in (await answer("list_to_chase"))["items"] for line in item["order_lines"]],
        "about_70_a_week": [week["low"] < 70 < week["high"] for week in forecast["demand"]],
        "runs_out_first": forecast["projection"]["stock_out"] < forecast["projection"]["arrival"],
        "took": take["take"]["quantity"],
        "unknown_sku_is_an_error": (await call("explain_item", sku="tea"))["isError"],
    }))


async def main(target: str, *args: str) -> None:
    server = target if target.startswith("http://") else mcp.StdioServerParameters(command=target, args=list(args))
    if hasattr(mcp, "Client"):
        async with mcp.Client(server) as client:
            await ask(client)
        return
    transport = streamable_http_client(server) if isinstance(server, str) else mcp.stdio_client(server)
    async with transport as streams, mcp.ClientSession(streams[0], streams[1]) as session:
        await session.initialize()
        await ask(session)


asyncio.run(main(*sys.argv[1:]))
