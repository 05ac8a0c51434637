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
        .[] | {sku, location: .warehouse, as_of: .read_at, stock_units: (.on_hand | number),
               on_order: (.on_order | number), reorder_point: (.reorder_point | number)}
      next: if length == 1000 then .[-1].id else null end

policy:
  scope: location                            # or total, to sum the warehouses
