# Any SQL database, through Google's MCP Toolbox for Databases. Give the toolbox a tool named
# list_stock, with the integer parameters after and size, and a statement such as:
#
#   SELECT id, sku, warehouse, on_hand, on_order, reorder_point, now() AS read_at
#   FROM stock WHERE id > $1 ORDER BY id LIMIT $2
#
# For a table that is loaded from elsewhere, select the time of that load in place of now().
sources:
  warehouse:
    url: http://127.0.0.1:5000/mcp
    list:
      tool: list_stock
      text: blocks                           # a text block for each row, read as one array
      args: '{after: ($cursor // 0), size: 1000}'
      # Some drivers send decimals as text. What is not a number is left for the contract to refuse.
      rows: |
        def number: tonumber? // .;
        .[] | values | {sku, location: .warehouse, as_of: .read_at, stock_units: (.on_hand | number),
               on_order: (.on_order | number), reorder_point: (.reorder_point | number)}
      # Only an empty page is the end: a server may send fewer rows than were asked for.
      next: .[-1].id

policy:
  scope: location                            # or total, to sum the warehouses
