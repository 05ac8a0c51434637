"""An inventory server on mcp 2.x. Its argument is stdio or http."""

import sys

import stock
from mcp.server import MCPServer

server = MCPServer("python-stock", log_level="CRITICAL")
for tool in stock.TYPED:
    server.add_tool(tool)
server.add_tool(stock.blocks, structured_output=False)

if sys.argv[1] == "http":
    stock.serve_http(server.streamable_http_app())
else:
    server.run()
