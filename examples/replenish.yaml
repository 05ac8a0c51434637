# replenish's configuration. Paths are relative to this file, and secrets come from the environment.
# After a change, try: replenish doctor

sources:
  # An export. It is watched while replenish serve runs.
  shop:
    file: stock.csv
    as_of: saved          # its stock was current when it was saved; leave out if it has a time column
    max_age: 26h          # older stock is held (default 30m)

  # An MCP server that speaks replenish's own shapes, such as: replenish inventory FILE --listen ADDRESS
  # erp:
  #   url: http://127.0.0.1:9000/mcp
  #   token_env: ERP_TOKEN              # the variable that holds its bearer token
  #   list: {tool: list_stock}          # for a server that cannot list, give items: [SKU-1, SKU-2]
  #   get: {tool: get_stock}            # called with {sku}, plus location if there is one
  #   evidence: {tool: get_evidence}    # optional; called with {evidence_id}
  #   watch: stock://changes            # a resource whose updates start a sweep

  # A server with shapes of its own, mapped with jq.
  # warehouse:
  #   command: [python, server.py]
  #   env: [WAREHOUSE_KEY]              # the only variables of yours that it is given
  #   as_of: read                       # a live system: stock is as of the moment it is read
  #   list:
  #     tool: search_stock
  #     args: '{limit: 100, offset: ($cursor // 0)}'
  #     rows: '.records[] | {sku: .code, stock_units: .quantity, on_order: .incoming}'
  #     next: 'if .offset + .limit < .total then .offset + .limit else null end'

# Defaults. An item's stock row overrides them, and its row in the policy file overrides both.
policy:
  # reorder_point: 10     # with none anywhere, an item is held
  trigger: below          # or at_or_below
  rounding: up            # or down
  negative_stock: hold    # or backorder
  # file: min-max.csv
  # scope: location       # or total: the reorder point applies to the sum of all locations

# With no model, the rule's own recommendation goes through the same checks.
# model:
#   name: MODEL           # the key comes from OPENAI_API_KEY
#   base_url: http://127.0.0.1:8081/v1
#   ask: triggered        # items that the rule flags or that carry a note; or all
#   quantity_band: 0.5    # how far it may move the rule's quantity
#   max_calls: 1000       # per source, per hour

# schedules:
#   - {source: shop, cron: "0 7 * * 1-5", time_zone: Europe/Berlin}

# alerts: {url_env: ALERT_URL}

# ledger: postgres://host/db   # default: SQLite in the data folder; the password comes from PGPASSWORD
