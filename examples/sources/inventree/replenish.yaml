# InvenTree, through its plugin github.com/inventree/inventree-mcp. A part's IPN is its SKU.
sources:
  inventree:
    url: https://inventree.example/plugin/inventree-mcp/mcp/
    token_env: INVENTREE_TOKEN               # "Token inv-..." for an API token; an OAuth token as it is
    as_of: read                              # a live system: stock is as of the moment it is read
    list:
      tool: list_parts
      args: '{limit: 100, offset: ($cursor // 0)}'
      # A part with no IPN is counted and left out. A null in_stock is held: it is not zero.
      # Each part's minimum stock is its reorder point, so no policy is needed.
      rows: |
        .results[] | {sku: .IPN, name, stock_units: .in_stock, on_order: .ordering,
                      reorder_point: .minimum_stock, discontinued: (.active == false), untracked: .virtual}
      next: if .next then ($cursor // 0) + (.results | length) else null end
