kind: source
name: erp
type: postgres
host: 127.0.0.1
port: 5432
database: erp
user: reader
password: ${PGPASSWORD}
---
kind: tool
name: list_stock
type: postgres-sql
source: erp
description: A page of stock.
parameters:
  - {name: after, type: integer, description: The last ID of the page before}
  - {name: size, type: integer, description: The most rows to give}
# For a table that is loaded from elsewhere, select the time of that load in place of now().
statement: |
  SELECT id, sku, warehouse, on_hand, on_order, reorder_point, now() AS read_at
  FROM stock WHERE id > $1 ORDER BY id LIMIT $2
---
kind: tool
name: list_sales
type: postgres-sql
source: erp
description: A page of sales.
parameters:
  - {name: since, type: string, description: The first day}
  - {name: after, type: integer, description: The last ID of the page before}
  - {name: size, type: integer, description: The most rows to give}
statement: |
  SELECT id, sku, warehouse, sold_on::text AS sold, quantity
  FROM sales WHERE sold_on >= $1::text::date AND id > $2 ORDER BY id LIMIT $3
---
kind: tool
name: list_orders
type: postgres-sql
source: erp
description: A page of purchase order lines.
parameters:
  - {name: after, type: integer, description: The last ID of the page before}
  - {name: size, type: integer, description: The most rows to give}
statement: |
  SELECT id, sku, warehouse, po, supplier, quantity, ordered_on::text AS ordered, due_on::text AS due, received_on::text AS received
  FROM order_lines WHERE id > $1 ORDER BY id LIMIT $2
