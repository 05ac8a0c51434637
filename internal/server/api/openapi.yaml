openapi: 3.1.0
info:
  title: replenish
  version: "1"
  description: >-
    What to reorder, and what has been ordered. replenish never places an order: a purchasing system follows the changes,
    takes a recommendation, and then orders what the take says. Quantities are exact decimals. Answers may gain members.
servers: [{url: /}]
security: [{}, {bearer: []}, {basic: []}]

paths:
  /v1/changes:
    get:
      operationId: listChanges
      summary: Follow recommendations, holds and takes, in commit order
      parameters:
        - {name: after, in: query, schema: {type: string}, description: "The last answer's next. Without it, the feed starts from what stands now: an opened for each recommendation, and a held for each hold."}
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: A page of changes. The one that reaches the present says how the sources are doing.
          content:
            application/json:
              schema:
                type: object
                required: [changes, next, more]
                properties:
                  changes: {type: array, items: {$ref: "#/components/schemas/Change"}}
                  next: {type: string, minLength: 1, description: The cursor that follows this page.}
                  more: {type: boolean, description: "Ask again at once if this is true, and otherwise after a pause."}
                  warnings: {$ref: "#/components/schemas/Warnings"}
                  sources: {$ref: "#/components/schemas/Sources"}
        "400": {$ref: "#/components/responses/Invalid"}
        "410": {$ref: "#/components/responses/CursorGone"}
        "401": &unauthorized {$ref: "#/components/responses/Unauthorized"}
        "403": &forbidden {$ref: "#/components/responses/Forbidden"}
        "500": &failed {$ref: "#/components/responses/Failed"}

  /v1/decisions:
    get:
      operationId: listDecisions
      summary: List current decisions, most urgent first
      description: The first page fixes the list's items and their order. Each then comes once, as it stands, unless it has left the list.
      parameters:
        - {name: source, in: query, schema: {type: string}, description: One source.}
        - {name: outcome, in: query, schema: {enum: [accept_for_preparation, no_replenishment, hold, excluded]}, description: One outcome.}
        - {name: reason, in: query, schema: {type: string}, description: "One reason, such as evidence_stale."}
        - {name: sku, in: query, schema: {type: string}, description: "One SKU, as exact text."}
        - {name: location, in: query, schema: {type: string}, description: "One location, in any case."}
        - {name: supplier, in: query, schema: {type: string}, description: "One supplier, in any case."}
        - {name: search, in: query, schema: {type: string, maxLength: 1000}, description: "Words that are each part of the SKU, name, supplier or location."}
        - {name: open, in: query, schema: {type: boolean}, description: Only what is left to order.}
        - {name: chase, in: query, schema: {type: boolean}, description: Only what is ordered and late.}
        - {name: urgent, in: query, schema: {type: boolean}, description: Only what should not wait.}
        - {name: taken, in: query, schema: {type: boolean}, description: Only items with an open take.}
        - {name: snoozed, in: query, schema: {type: boolean}, description: Only snoozed items.}
        - {name: cursor, in: query, schema: {type: string}, description: As the address in next has it.}
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: A page of decisions.
          content:
            application/json:
              schema:
                type: object
                required: [decisions, total, next, warnings, sources]
                properties:
                  decisions: {type: array, items: {$ref: "#/components/schemas/Listed", required: [recommendation_id, worklist]}}
                  total: {type: integer, description: How many items the list had at its first page.}
                  next: {type: [string, "null"], description: The address of the next page.}
                  warnings: {$ref: "#/components/schemas/Warnings"}
                  sources: {$ref: "#/components/schemas/Sources"}
        "400": {$ref: "#/components/responses/Invalid"}
        "404": {$ref: "#/components/responses/NotFound"}
        "410": {$ref: "#/components/responses/CursorGone"}
        "401": *unauthorized
        "403": *forbidden
        "500": *failed

  /v1/decisions/{id}:
    get:
      operationId: getDecision
      summary: Get one decision, current or not
      parameters: [{name: id, in: path, required: true, schema: {type: string, examples: [d42-7]}, description: The decision's ID.}]
      responses:
        "200":
          description: The decision. Only a current one has recommendation_id and worklist.
          content: {application/json: {schema: {$ref: "#/components/schemas/Listed"}}}
        "404": {$ref: "#/components/responses/NotFound"}
        "401": *unauthorized
        "403": *forbidden
        "500": *failed

  /v1/takes:
    post:
      operationId: take
      summary: Take a recommendation
      description: Only one take of a recommendation succeeds. If it leaves something to order, that is a new recommendation.
      parameters:
        - name: Idempotency-Key
          in: header
          schema: {type: string, pattern: "^[ -~]{1,255}$"}
          description: With the same key and body, a repeat gets the take that the first request made. A key that made a take is kept for good.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [recommendation_id]
              properties:
                recommendation_id: {type: string}
                quantity: {type: [number, "null"], exclusiveMinimum: 0, description: "By default, what is left to order."}
                due: {type: [string, "null"], description: "A date such as 2026-01-31, or an RFC 3339 time. By default, the lead time, else 7 days."}
                ref: {type: [string, "null"], maxLength: 500, description: The order's reference.}
                who: &who {type: [string, "null"], maxLength: 500, description: "By default, the Basic user's name, else the API."}
      responses:
        "201":
          description: The take, as it stands.
          headers:
            Location: {schema: {type: string}, description: The take's address.}
            Idempotent-Replayed: {schema: {const: "true"}, description: Present when the key had already made the take.}
          content: &take {application/json: {schema: {$ref: "#/components/schemas/Take"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: Someone else was first (already_taken, with their take), the recommendation has closed (superseded), or its item is held (held).
          content: &refusal {application/json: {schema: {$ref: "#/components/schemas/Refusal"}}}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {description: The key has made a take with another body (key_reused)., content: *refusal}
        "401": *unauthorized
        "403": *forbidden
        "500": *failed

  /v1/takes/{id}:
    get:
      operationId: getTake
      summary: Get one take
      parameters: [{$ref: "#/components/parameters/take"}]
      responses:
        "200": {description: "The take, as it stands.", content: *take}
        "404": {$ref: "#/components/responses/NotFound"}
        "401": *unauthorized
        "403": *forbidden
        "500": *failed

  /v1/takes/{id}/cancel:
    post:
      operationId: cancelTake
      summary: Say that a take's order will not come
      description: What that leaves to order is announced as a change. Cancelling twice is the same as once.
      parameters: [{$ref: "#/components/parameters/take"}]
      requestBody:
        content:
          application/json:
            schema: {type: object, additionalProperties: false, properties: {who: *who, why: {type: [string, "null"]}}}
      responses:
        "200": {description: The cancelled take., content: *take}
        "400": {$ref: "#/components/responses/Invalid"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {description: The stock has shown the take (take_closed)., content: *refusal}
        "413": {$ref: "#/components/responses/TooLarge"}
        "401": *unauthorized
        "403": *forbidden
        "500": *failed

  /v1/sources/{source}/stock-changed:
    post:
      operationId: stockChanged
      summary: Have items read again
      parameters: [{name: source, in: path, required: true, schema: {type: string}, description: The source's name.}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                items:
                  type: [array, "null"]
                  maxItems: 10000
                  description: None means every held item. No location means every location of the SKU.
                  items:
                    type: object
                    additionalProperties: false
                    required: [sku]
                    properties: {sku: {type: string, minLength: 1, maxLength: 200}, location: {type: [string, "null"], maxLength: 200}}
      responses:
        "202":
          description: Temporal has the signal.
          content: {application/json: {schema: {type: object, required: [source, items], properties: {source: {type: string}, items: {type: integer}}}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "503":
          description: Temporal did not take the signal (unavailable).
          headers: {Retry-After: {schema: {type: integer}, description: Seconds.}}
          content: *refusal
        "401": *unauthorized
        "403": *forbidden
        "500": *failed

  /openapi.json:
    get:
      operationId: describe
      summary: Get this description
      responses:
        "200": {description: This description., content: {application/json: {schema: {type: object}}}}
        "401": *unauthorized
        "403": *forbidden

  /healthz:
    get:
      operationId: health
      summary: Check the disk, the ledger and Temporal
      security: []
      responses:
        "200": {description: All three are up., content: &text {text/plain: {schema: {type: string}}}}
        "503": {description: The part that is down., content: *text}
        "403": *forbidden

  /metrics:
    get:
      operationId: metrics
      summary: Get Prometheus metrics
      responses:
        "200": {description: Prometheus text., content: *text}
        "401": *unauthorized
        "403": *forbidden

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer, description: "The value of REPLENISH_TOKEN, if it is set."}
    basic: {type: http, scheme: basic, description: "A name to sign takes with, and the token as the password."}

  parameters:
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}, description: The most in a page.}
    take: {name: id, in: path, required: true, schema: {type: string, examples: [t42]}, description: The take's ID.}

  responses:
    Invalid: {description: The request cannot be used (invalid)., content: *refusal}
    NotFound: {description: There is no such thing (not_found)., content: *refusal}
    CursorGone: {description: The cursor's place is no longer kept (cursor_gone). Start again without it., content: *refusal}
    Failed: {description: The ledger could not be read or written (failed). Try again., content: *refusal}
    Unauthorized: {description: The token is missing or wrong., content: *text}
    Forbidden: {description: "The request comes from another site, or names another host.", content: *text}
    TooLarge:
      description: The body is past 1 MiB, or names too many items (too_large).
      content: {application/json: {schema: {$ref: "#/components/schemas/Refusal"}}, text/plain: {schema: {type: string}}}

  schemas:
    Refusal:
      type: object
      required: [error, code]
      properties:
        error: {type: string, description: A sentence for a person.}
        code: {enum: [invalid, not_found, too_large, cursor_gone, already_taken, superseded, held, take_closed, key_reused, unavailable, failed]}
        take: {$ref: "#/components/schemas/Take"}

    Change:
      type: object
      required: [type, at, recommendation_id, source, sku, location, to_order, decision]
      properties:
        type: {enum: [opened, changed, closed, held, released, taken]}
        at: &time {type: string, format: date-time}
        recommendation_id: {type: [string, "null"], description: Null for a hold or a take of an item that has no recommendation.}
        source: {type: string}
        sku: {type: string}
        location: {type: string}
        to_order: {type: [number, "null"], description: "Given when the recommendation is ready to be taken. Order this, and not the decision's quantity."}
        why: {enum: [not_needed, covered, snoozed, forgotten], description: Why it closed.}
        take: {$ref: "#/components/schemas/Take"}
        decision: {$ref: "#/components/schemas/Decision"}

    Take:
      type: object
      required: [id, recommendation_id, source, sku, location, decision, quantity, seen, due, who, made_at, state]
      properties:
        id: {type: string}
        recommendation_id: {type: [string, "null"], description: The recommendation that it ended.}
        source: {type: string}
        sku: {type: string}
        location: {type: string}
        decision: {type: string, description: The decision that was ordered from.}
        quantity: {type: number}
        seen: {type: number, description: How much of it the stock has shown.}
        due: *time
        ref: {type: string}
        who: {type: string}
        made_at: *time
        state: {enum: [open, unconfirmed, overdue, closed, cancelled]}
        closed_at: *time
        closed_why: {type: string}
        planners_choice: {type: boolean, description: No decision accepted it.}
        from: {type: string, description: "The location that gives it, if it is a transfer and no purchase."}

    Listed:
      allOf:
        - $ref: "#/components/schemas/Decision"
        - type: object
          properties:
            recommendation_id: {type: [string, "null"], description: The item's open recommendation. That of a held item cannot be taken yet.}
            worklist: {$ref: "#/components/schemas/Worklist"}

    Worklist:
      type: object
      description: Where the item stands, given its takes and its snooze.
      required: [state, to_order, urgent, owed, age_seconds, stale, take, takes, closed_takes, snooze]
      properties:
        state: {enum: [open, remainder, unconfirmed, overdue, taken, snoozed, held, settled, forgotten]}
        to_order: {type: [number, "null"], description: "What is left to order. Order this, and not the decision's quantity."}
        urgent: {type: boolean}
        owed: {type: [number, "null"], description: What customers wait for once on hand has gone to them.}
        age_seconds: {type: [integer, "null"], description: The stock's age now.}
        stale: {type: boolean, description: That age is past the limit that it was decided under.}
        take: {oneOf: [{$ref: "#/components/schemas/ListedTake"}, {type: "null"}], description: The open take that is due first.}
        takes: {type: array, items: {$ref: "#/components/schemas/ListedTake"}, description: The open takes.}
        closed_takes: {type: array, items: {$ref: "#/components/schemas/ListedTake"}, description: "If there is something to order, closed takes that are not yet due."}
        value: {type: number, description: "What is left to order is worth this, if the item has a cost."}
        currency: {type: string}
        days_of_cover: {type: number}
        stock_out: {type: string, format: date}
        transfer:
          type: object
          description: What another location could give in place of the order.
          properties: {from: {type: string}, quantity: {type: number}, spare: {type: number}}
        snooze:
          type: [object, "null"]
          required: [due, who, made_at]
          properties: {kind: {const: snooze}, decision: {type: string}, due: *time, who: {type: string}, why: {type: string}, made_at: *time}

    ListedTake:
      type: object
      required: [id, decision, quantity, seen, due, who, made_at, unconfirmed, state]
      properties:
        kind: {type: string}
        id: {type: string}
        decision: {type: string}
        quantity: {type: number}
        seen: {type: number}
        due: *time
        ref: {type: string}
        who: {type: string}
        why: {type: string}
        made_at: *time
        unconfirmed: {type: boolean}
        planners_choice: {type: boolean, description: No decision accepted it.}
        from: {type: string, description: "The location that gives it, if it is a transfer and no purchase."}
        state: {enum: [open, unconfirmed, overdue, closed]}
        remainder: {type: number, description: What is still to order on top of the item's takes.}
        closed_at: *time
        closed_why: {type: string}

    Warnings:
      type: array
      items: {type: string}
      description: Why the answer may lack something that needs ordering. An empty list means nothing to order only when there is none.

    Sources:
      type: array
      items:
        type: object
        required: [source, state, running, items, held]
        properties:
          source: {type: string}
          state: {enum: [failing, unread, held, stale, ok], description: The first of these that is true.}
          running: {type: boolean, description: A run is under way.}
          items: {type: integer}
          held: {type: integer, description: Held items that are not snoozed.}
          stock_as_of: *time
          last_good_run: *time
          last_good_read: *time
          troubles:
            type: array
            description: What is wrong with the source now, apart from its holds.
            items:
              type: object
              required: [input, since, problem, remedy]
              properties:
                input: {type: string, description: "stock, listing, policy, suppliers, orders, sales, sales/CHANNEL, watch, schedule, schedule/N or run."}
                since: *time
                problem: {type: string}
                remedy: {type: string}
