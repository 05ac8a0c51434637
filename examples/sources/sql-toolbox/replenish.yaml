# Any SQL database, through Google's MCP Toolbox for Databases. An item is a SKU at a warehouse.
# tools.yaml, beside this file, names the database and holds the only statements that can be run.
sources:
  warehouse:
    # For a toolbox that is already running, give its url instead, such as http://127.0.0.1:5000/mcp.
    command: [npx, -y, "@toolbox-sdk/server@1.12.0", --stdio, --config, tools.yaml, --disable-version-check]
    env: [PGPASSWORD]
    timeout: 2m                              # the first start downloads the server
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
      next: &next .[-1].id
    # Demand and orders are optional. With them, an item needs no reorder point.
    demand:
      tool: list_sales
      text: blocks
      args: '{since: ($since // "1900-01-01"), after: ($cursor // 0), size: 1000}'
      rows: '.[] | values | {sku, location: .warehouse, date: .sold, quantity: (.quantity | tonumber? // .)}'
      next: *next
    orders:                                  # open lines, and closed ones to learn lead times from
      tool: list_orders
      text: blocks
      args: '{after: ($cursor // 0), size: 1000}'
      rows: '.[] | values | {sku, location: .warehouse, ref: .po, supplier, quantity: (.quantity | tonumber? // .), ordered, due, received}'
      next: *next

policy:
  scope: location                            # or total, to sum the warehouses
