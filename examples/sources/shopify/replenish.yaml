# Shopify, through github.com/callobuzz/cob-shopify-mcp. An item is a SKU at a location.
# The tool does not return incoming stock, so an order already placed does not count.
# Keep cob-shopify-mcp.config.yaml beside this file: it turns the server's cache off.
sources:
  shopify:
    command: [npx, -y, cob-shopify-mcp, start]
    env: [SHOPIFY_STORE_DOMAIN, SHOPIFY_ACCESS_TOKEN]   # the command sees no other variable of yours
    timeout: 2m                              # the first start downloads the server
    concurrency: 2                           # Shopify limits the rate of queries
    as_of: read                              # a live system: stock is as of the moment it is read
    items: [MUG-1, TEE-RED-M, GIFT-CARD]     # each is read at all of its locations
    get:
      tool: get_inventory_by_sku
      text: json                             # the server sends its JSON as text
      # The server puts this into a Shopify search as it is, so a space or a colon needs the quotes.
      args: '{sku: ($sku | @json), limit: 50}'
      # The lookup is a search, so MUG-1 also finds MUG-10. Rows of other SKUs are ignored.
      # Whatever is on hand but not available is committed, reserved or damaged.
      rows: |
        .inventoryItems[] | {sku, untracked: (.tracked == false)} + (
          .inventoryLevels[] | (.quantities | map({(.name): .quantity}) | add) as $units
          | {location: .location.name, stock_units: $units.on_hand, committed: ($units.on_hand - $units.available)})
      # The server returns at most 10 locations of an item.
      truncated: .inventoryItems | length >= 50 or any(.sku == $sku and (.inventoryLevels | length) >= 10)

policy:
  scope: location                            # or total, to sum the locations
  reorder_point: 10                          # for every item; "file: policy.csv" gives each its own
