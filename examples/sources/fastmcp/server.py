"""Serves stock, sales and purchase orders from SQLite to replenish. Usage: server.py DATABASE"""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from fastmcp import FastMCP
from typing_extensions import TypedDict

DATABASE = Path(sys.argv[1]).resolve().as_uri() + "?mode=ro"
READ_ONLY = {"readOnlyHint": True}

mcp = FastMCP("warehouse")


class Page(TypedDict):
    items: list[dict[str, str | int | float | None]]
    next_cursor: int | None


def page(select: str, cursor: int | None, limit: int, *values: str) -> Page:
    """Goes on from the last ID, so that a row added or deleted meanwhile moves no other."""
    with closing(sqlite3.connect(DATABASE, uri=True)) as db:
        db.row_factory = sqlite3.Row
        found = db.execute(f"SELECT * FROM ({select}) WHERE id > ? ORDER BY id LIMIT ?", (*values, cursor or 0, limit))
        rows = [dict(row) for row in found]
    ids = [row.pop("id") for row in rows]
    return {"items": rows, "next_cursor": ids[-1] if len(rows) == limit else None}


@mcp.tool(annotations=READ_ONLY)
def list_stock(limit: int, cursor: int | None = None) -> Page:
    """A page of stock."""
    return page("SELECT id, sku, warehouse AS location, on_hand AS stock_units, on_order, reorder_point FROM stock", cursor, limit)


@mcp.tool(annotations=READ_ONLY)
def list_sales(limit: int, cursor: int | None = None, since: str | None = None) -> Page:
    """A page of sales, from a day on."""
    return page("SELECT id, sku, warehouse AS location, sold_on AS date, quantity FROM sales WHERE sold_on >= ?", cursor, limit, since or "")


@mcp.tool(annotations=READ_ONLY)
def list_orders(limit: int, cursor: int | None = None) -> Page:
    """A page of purchase order lines: the open ones, and closed ones to learn lead times from."""
    columns = "id, sku, warehouse AS location, po AS ref, supplier, quantity, ordered_on AS ordered, due_on AS due, received_on AS received"
    return page(f"SELECT {columns} FROM order_lines", cursor, limit)


if __name__ == "__main__":
    mcp.run(show_banner=False)
