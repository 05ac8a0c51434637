# ERPNext 14 or later, through github.com/Casys-AI/mcp-erpnext. An item is an item code at a warehouse.
sources:
  erpnext:
    # The server's cache is off: with it, stock would be older than the moment it is read.
    command: [env, MCP_CACHE_ENABLED=false, npx, -y, "@casys/mcp-erpnext"]
    env: [ERPNEXT_URL, ERPNEXT_API_KEY, ERPNEXT_API_SECRET]   # the command sees no other variable of yours
    timeout: 2m                              # the first start downloads the server
    as_of: read                              # a live system: stock is as of the moment it is read
    list:
      tool: erpnext_doc_list                 # erpnext_stock_balance cannot page, or tell which items are disabled
      text: json                             # for versions that send no structured result
      args: |
        {doctype: "Bin", order_by: "name asc", limit: 1000,
         filters: [["name", ">", $cursor] | select($cursor)],
         fields: ["name", "item_code", "warehouse", "actual_qty", "projected_qty", "item_code.disabled as disabled"]}
      # projected_qty already counts what is ordered and reserved, so it is the position.
      rows: &rows |
        .data[] | {sku: .item_code, location: .warehouse, stock_units: .actual_qty, position: .projected_qty,
                   discontinued: (.disabled == 1)}
      next: .data[-1].name                   # null on the first empty page
    get:                                     # optional: held items are read again without a full listing
      tool: erpnext_doc_list
      text: json
      args: |
        {doctype: "Bin", order_by: "name asc", limit: 1000,
         filters: [["item_code", "=", $sku], ["warehouse", "=", $location], ["name", ">", $cursor] | select(.[2])],
         fields: ["name", "item_code", "warehouse", "actual_qty", "projected_qty", "item_code.disabled as disabled"]}
      rows: *rows
      next: if $location then null else .data[-1].name end

policy:
  scope: location                            # or total, to sum the warehouses
  trigger: at_or_below                       # as ERPNext itself does
  reorder_point: 10                          # for every item; "file: policy.csv" gives each its own
