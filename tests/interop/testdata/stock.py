"""Inventory tools as a Python developer would write them, for either major version of the SDK."""

import socket
from collections.abc import Callable
from datetime import datetime, timezone

import uvicorn
from pydantic import BaseModel, Field
from starlette.applications import Starlette

AS_OF = datetime(2026, 10, 12, 11, 55, tzinfo=timezone.utc)
UNITS = {"007": 4, "BIG": 9007199254740993, "Ü-1": 0}


class Record(BaseModel):
    sku: str
    stock_units: int = Field(ge=0)
    as_of: datetime
    evidence_id: str
    location: str | None = None


class Page(BaseModel):
    items: list[Record]
    next_cursor: str | None


def get_stock(sku: str) -> Record:
    if sku not in UNITS:
        raise ValueError(f"unknown SKU {sku}")
    return Record(sku=sku, stock_units=UNITS[sku], as_of=AS_OF, evidence_id=f"{sku}-r1")


def get_evidence(evidence_id: str) -> Record:
    return get_stock(evidence_id.removesuffix("-r1"))


def list_stock(limit: int, cursor: str | None = None) -> Page:
    start = int(cursor or 0)
    end = start + min(limit, 2)
    return Page(items=wrapped()[start:end], next_cursor=str(end) if end < len(UNITS) else None)


def wrapped() -> list[Record]:
    """The SDK wraps a list in {"result": ...}."""
    return [get_stock(sku) for sku in UNITS]


def blocks() -> list[dict[str, str | int]]:
    """Registered without structured output, this is sent as a text block for each row."""
    return [{"code": sku, "qty": units} for sku, units in UNITS.items()]


TYPED: list[Callable[..., object]] = [get_stock, get_evidence, list_stock, wrapped]


def serve_http(app: Starlette) -> None:
    """Serves on a free loopback port, and prints the address once it accepts connections."""
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])
