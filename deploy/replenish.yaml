# Shared by serve and the workers in docker-compose.yml.
ledger: postgres://replenish@postgres/replenish?sslmode=disable
temporal_ui: http://127.0.0.1:8233

sources:
  erp:
    url: https://inventory:9000/mcp
    token_env: INVENTORY_TOKEN
    list: {tool: list_stock}
    get: {tool: list_stock, batch: 500}
    watch: stock://changes
    max_age: 26h

schedules:
  - {source: erp, cron: "0 * * * *"}
