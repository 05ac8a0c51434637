# Odoo, through github.com/ivnvxd/mcp-server-odoo. Stock is the company's total, not per warehouse.
# Odoo needs that project's add-on, mcp_server, with read access to product.product. To try it without,
# set ODOO_YOLO=read and ODOO_USER, and add both to env; its makers say that this is not for production.
sources:
  odoo:
    command: [uvx, mcp-server-odoo]
    env: [ODOO_URL, ODOO_API_KEY, ODOO_DB]   # the command sees no other variable of yours
    timeout: 2m                              # the first start downloads the server
    as_of: read                              # a live system: stock is as of the moment it is read
    list:
      tool: search_records
      # Services have no stock, and would read as zero. Before Odoo 18, use ["type", "=", "product"].
      args: |
        {model: "product.product", order: "id", limit: 100, offset: ($cursor // 0),
         domain: [["default_code", "!=", false], ["is_storable", "=", true]],
         fields: ["default_code", "name", "qty_available", "incoming_qty", "outgoing_qty"]}
      # Odoo writes false for an empty field; "// null" turns that into a blank.
      rows: |
        .records[] | {sku: .default_code, name: (.name // null), stock_units: .qty_available,
                      on_order: .incoming_qty, committed: .outgoing_qty}
      next: (.offset + (.records | length)) as $seen | if $seen < .total then $seen else null end
    get:                                     # optional: held items are read again without a full listing
      tool: search_records
      batch: 50
      args: |
        {model: "product.product", limit: 100,
         domain: [["default_code", "in", [$items[].sku]], ["is_storable", "=", true]],
         fields: ["default_code", "name", "qty_available", "incoming_qty", "outgoing_qty"]}
      rows: |
        .records[] | {sku: .default_code, name: (.name // null), stock_units: .qty_available,
                      on_order: .incoming_qty, committed: .outgoing_qty}
      truncated: (.records | length) < .total

policy:
  reorder_point: 10                          # for every item; "file: policy.csv" gives each its own
