# ERPNext, through github.com/Casys-AI/mcp-erpnext. An item is an item code at a warehouse.
sources:
  erpnext:
    command: [npx, -y, "@casys/mcp-erpnext"]
    env: [ERPNEXT_URL, ERPNEXT_API_KEY, ERPNEXT_API_SECRET]   # the command sees no other variable of yours
    timeout: 2m                              # the first start downloads the server
    as_of: read                              # a live system: stock is as of the moment it is read
    list:
      tool: erpnext_stock_balance
      text: json                             # for versions that send no structured result
      args: "{limit: 10000}"
      # The tool cannot page. A full result may be cut short, and then absence from it proves nothing.
      truncated: (.data | length) >= 10000
      # projected_qty already counts what is ordered and reserved, so it is the position.
      rows: '.data[] | {sku: .item_code, location: .warehouse, stock_units: .actual_qty, position: .projected_qty}'
    get:                                     # optional: held items are read again without a full listing
      tool: erpnext_stock_balance
      text: json
      args: '{item_code: $sku, limit: 500} + if $location then {warehouse: $location} else {} end'
      truncated: (.data | length) >= 500
      rows: '.data[] | {sku: .item_code, location: .warehouse, stock_units: .actual_qty, position: .projected_qty}'

policy:
  scope: location                            # or total, to sum the warehouses
  trigger: at_or_below                       # as ERPNext itself does
  reorder_point: 10                          # for every item; "file: policy.csv" gives each its own
