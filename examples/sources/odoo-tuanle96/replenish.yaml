# Odoo, through github.com/tuanle96/mcp-odoo. Stock is the company's total, not per warehouse.
sources:
  odoo:
    command: [uvx, odoo-mcp]
    env: [ODOO_URL, ODOO_DB, ODOO_USERNAME, ODOO_PASSWORD]   # the command sees no other variable of yours
    timeout: 2m                              # the first start downloads the server
    as_of: read                              # a live system: stock is as of the moment it is read
    list:
      tool: search_records
      # Each page starts at the last ID, so a product deleted meanwhile cannot shift the rest.
      # Services have no stock, and would read as zero. Before Odoo 18, use ["type", "=", "product"].
      args: |
        {model: "product.product", order: "id", limit: 100,
         domain: [["id", ">", ($cursor // 1) - 1], ["default_code", "!=", false], ["is_storable", "=", true]],
         fields: ["id", "default_code", "name", "qty_available", "incoming_qty", "outgoing_qty"]}
      # This server reports a failure as an ordinary result, or as no rows. A sound page always has
      # one, since it repeats the last product of the page before.
      error: |
        if .success | not then .error // "no reason given"
        elif .result == [] then "no rows, which is how this server passes on an error from Odoo" else null end
      rows: |
        .result[] | select(.id != $cursor)
        | {sku: .default_code, name: (.name // null), stock_units: .qty_available,
           on_order: .incoming_qty, committed: .outgoing_qty}
      next: .result[-1].id | select(. != $cursor)   # it ends at the first page with nothing new

policy:
  reorder_point: 10                          # for every item; "file: policy.csv" gives each its own
