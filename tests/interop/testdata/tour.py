"""Calls each of our tools through a Python client, which checks results against their schemas."""

import json
from typing import Any, Protocol

from mcp.types import CallToolResult, ListToolsResult


class Caller(Protocol):
    async def list_tools(self) -> ListToolsResult: ...

    async def call_tool(self, name: str, arguments: dict[str, Any]) -> CallToolResult: ...


async def tour(client: Caller, edition: str) -> None:
    """Prints what the client saw, as JSON."""

    async def call(name: str, **arguments: object) -> dict[str, Any]:
        return (await client.call_tool(name, arguments)).model_dump(by_alias=True, mode="json")

    tools = (await client.list_tools()).model_dump(by_alias=True)["tools"]
    stock = await call("get_stock", sku="007")
    record = stock["structuredContent"]
    first = (await call("list_stock", limit=1))["structuredContent"]
    rest = (await call("list_stock", cursor=first["next_cursor"]))["structuredContent"]
    evidence = await call("get_evidence", evidence_id=record["evidence_id"])
    print(json.dumps({
        "edition": edition,
        "typed_and_read_only": sorted(t["name"] for t in tools if t["outputSchema"] and t["annotations"]["readOnlyHint"]),
        "stock_units": record["stock_units"],
        "text_is_a_copy": json.loads(stock["content"][0]["text"]) == record,
        "evidence_is_the_record": evidence["structuredContent"] == record,
        "listed": {row["sku"]: row["stock_units"] for row in first["items"] + rest["items"]},
        "unknown_sku_is_an_error": (await call("get_stock", sku="7"))["isError"],
        "bad_limit_is_an_error": (await call("list_stock", limit=0))["isError"],
    }))
