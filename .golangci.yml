version: "2"

run:
  build-tags: [all, bench]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, misspell, nilerr, nolintlint, revive, unconvert]
  settings:
    staticcheck:
      # o.Item.String() says what is printed, where o.String() would not.
      checks: [all, -QF1008, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022]
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: error-strings
        - name: indent-error-flow
        - name: receiver-naming
        - name: unreachable-code
        - name: unused-parameter
        - name: var-naming
    # Imports point down this list, never up. Each layer names what it may import of ours.
    depguard:
      rules:
        only-main-imports-cli:
          files: ["!**/cmd/**", "!**/internal/cli/**", "!$test"]
          deny: [{pkg: github.com/replenish/replenish/internal/cli, desc: only main imports cli}]
        only-embedded-has-the-server:
          files: ["!**/internal/temporal/embedded/**"]
          deny:
            - {pkg: go.temporal.io/server, desc: it takes minutes to compile}
            - {pkg: github.com/temporalio/ui-server, desc: it takes minutes to compile}
        only-commands-embed-it:
          files: ["!**/internal/cli/**", "!**/internal/temporal/{connect,embedded}/**", "!**/tests/**"]
          deny:
            - {pkg: github.com/replenish/replenish/internal/temporal/embedded, desc: it brings the Temporal server}
            - {pkg: github.com/replenish/replenish/internal/temporal/connect, desc: it brings the Temporal server}
        no-temporal-below-activities:
          files:
            - "**/internal/{app,config,demand,forecast,gate,ledger,policy,present,recommend}/**"
            - "**/internal/{source,stages,stockfile,sweep,table,worklist}/**"
            - "**/internal/server/{api,decisionmcp,exchange,listen,mcptool,stockmcp,upload,web}/**"
            - "**/schemas/**"
            - "!$test"
          deny: [{pkg: go.temporal.io, desc: this layer runs without Temporal}]
        light-client:
          list-mode: lax
          files: ["**/{client,starter}/*.go", "!**/examples/**", "!$test"]
          deny: [&ours {pkg: github.com/replenish/replenish, desc: that is a higher layer}]
          allow: [github.com/replenish/replenish/schemas]
        workflows:
          list-mode: lax
          files: ["**/workflows/*.go", "!$test"]
          deny: [*ours]
          allow:
            - github.com/replenish/replenish/activities
            - github.com/replenish/replenish/schemas
        activities:
          list-mode: lax
          files: ["**/activities/*.go", "!$test"]
          deny: [*ours]
          allow:
            - github.com/replenish/replenish/internal/config
            - github.com/replenish/replenish/internal/stages/checkpoint
            - github.com/replenish/replenish/schemas
        work:
          files: ["**/internal/{stages,sweep,worklist}/**", "**/internal/ledger/{health,verify}/**", "!**/worklisttest/**", "!$test"]
          deny:
            - {pkg: github.com/replenish/replenish/internal/app, desc: that is a higher layer}
            - {pkg: github.com/replenish/replenish/internal/present, desc: that is a higher layer}
            - {pkg: github.com/replenish/replenish/internal/server/web, desc: that is a higher layer}
            - {pkg: github.com/replenish/replenish/internal/server/watch, desc: that is a higher layer}
            - {pkg: github.com/replenish/replenish/internal/temporal, desc: that is a higher layer}
            - {pkg: github.com/replenish/replenish/activities, desc: that is a higher layer}
            - {pkg: github.com/replenish/replenish/workflows, desc: that is a higher layer}
        adapters:
          list-mode: lax
          files: ["**/internal/{demand,recommend,source,stockfile,table}/**", "**/internal/ledger/*.go", "**/internal/server/stockmcp/**", "!$test"]
          deny: [*ours]
          allow:
            - github.com/replenish/replenish/internal/config
            - github.com/replenish/replenish/internal/demand
            - github.com/replenish/replenish/internal/forecast
            - github.com/replenish/replenish/internal/gate
            - github.com/replenish/replenish/internal/policy
            - github.com/replenish/replenish/internal/recommend
            - github.com/replenish/replenish/internal/server/mcptool
            - github.com/replenish/replenish/internal/source
            - github.com/replenish/replenish/internal/stockfile
            - github.com/replenish/replenish/internal/table
            - github.com/replenish/replenish/schemas
        pure:
          list-mode: lax
          files: ["**/internal/{config,forecast,gate,policy}/**", "!$test"]
          deny: [*ours]
          allow:
            - github.com/replenish/replenish/internal/config/cron
            - github.com/replenish/replenish/internal/policy
            - github.com/replenish/replenish/schemas
        contracts:
          files: ["**/schemas/**", "!$test"]
          deny: [*ours]
