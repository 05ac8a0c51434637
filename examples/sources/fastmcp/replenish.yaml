# A server of your own, in Python: server.py, beside this file, reads SQLite. It needs: pip install fastmcp==4.2.12
# Its tools have replenish's own shapes, so their results need no mapping. An item is a SKU at a warehouse.
sources:
  warehouse:
    command: [python3, server.py, erp.db]
    as_of: read                              # for a table that is loaded from elsewhere, give the load's time as as_of
    list: {tool: list_stock}
    # Demand and orders are optional. With them, an item needs no reorder point.
    demand: {tool: list_sales, args: '{since: $since, cursor: $cursor, limit: $limit}'}
    orders: {tool: list_orders}

policy:
  scope: location                            # or total, to sum the warehouses
