# PostgreSQL, through @modelcontextprotocol/server-postgres, which needs Node. An item is a SKU at a warehouse.
# That server is no longer maintained and its read-only mode can be escaped, so connect as a role that may only SELECT.
sources:
  warehouse:
    command: [npx, -y, "@modelcontextprotocol/server-postgres@0.6.2", "postgres://reader@127.0.0.1:5432/erp"]
    env: [PGPASSWORD]                        # not in the address, where other users of the machine could see it
    timeout: 2m                              # the first start downloads the server
    as_of: read                              # for a table that is loaded from elsewhere, map the load's time to as_of
    list:
      tool: query
      text: json                             # it speaks MCP 2024-11-05, which has only text
      # sql writes a value as a literal, with its own quotes.
      args: |
        {sql: "SELECT id, sku, warehouse, on_hand, on_order, reorder_point FROM stock
               WHERE id > \($cursor // 0 | sql) ORDER BY id LIMIT 1000"}
      # Decimals come as text. What is not a number is left for the contract to refuse.
      rows: &rows |
        def number: tonumber? // .;
        .[] | {sku, location: .warehouse, stock_units: (.on_hand | number),
               on_order: (.on_order | number), reorder_point: (.reorder_point | number)}
      next: &next .[-1].id
    get:                                     # optional: held items are read again without a full listing
      tool: query
      text: json
      batch: 200
      args: |
        {sql: "SELECT id, sku, warehouse, on_hand, on_order, reorder_point FROM stock
               WHERE sku IN (\([$items[].sku] | sql)) AND id > \($cursor // 0 | sql) ORDER BY id LIMIT 1000"}
      rows: *rows
      next: *next
    # Demand and orders are optional. With them, an item needs no reorder point.
    demand:
      tool: query
      text: json
      # Dates go as text: the server's driver would move them to another time zone, and so to another day.
      args: |
        {sql: "SELECT id, sku, warehouse, CAST(sold_on AS CHAR(10)) AS sold, quantity FROM sales
               WHERE sold_on >= \($since // "1900-01-01" | sql) AND id > \($cursor // 0 | sql) ORDER BY id LIMIT 1000"}
      rows: '.[] | {sku, location: .warehouse, date: .sold, quantity: (.quantity | tonumber? // .)}'
      next: *next
    orders:                                  # open lines, and closed ones to learn lead times from
      tool: query
      text: json
      args: |
        {sql: "SELECT id, sku, warehouse, po, supplier, quantity, CAST(ordered_on AS CHAR(10)) AS ordered,
                      CAST(due_on AS CHAR(10)) AS due, CAST(received_on AS CHAR(10)) AS received
               FROM order_lines WHERE id > \($cursor // 0 | sql) ORDER BY id LIMIT 1000"}
      rows: |
        .[]
        | {sku, location: .warehouse, ref: .po, supplier, quantity: (.quantity | tonumber? // .), ordered, due, received}
      next: *next

policy:
  scope: location                            # or total, to sum the warehouses
