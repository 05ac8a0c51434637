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
        only-cli-is-on-top:
          files: ["!**/cmd/**", "!$test"]
          deny: [{pkg: github.com/replenish/replenish/internal/cli, desc: only main imports cli}]
        only-engine-has-the-server:
          files: ["!**/internal/engine/**"]
          deny:
            - {pkg: go.temporal.io/server, desc: it takes minutes to compile}
            - {pkg: github.com/temporalio/ui-server, desc: it takes minutes to compile}
        only-commands-embed-it:
          files: ["!**/internal/cli/**", "!**/internal/demo/**", "!**/internal/session/**", "!**/tests/**"]
          deny:
            - {pkg: github.com/replenish/replenish/internal/engine, desc: it brings the Temporal server}
            - {pkg: github.com/replenish/replenish/internal/session, desc: it brings the Temporal server}
        orchestration:
          list-mode: lax
          files: ["**/workflows/*.go", "**/activities/*.go", "!$test"]
          deny: [&ours {pkg: github.com/replenish/replenish, desc: that is a higher layer}]
          allow:
            - github.com/replenish/replenish/activities
            - github.com/replenish/replenish/internal/alert
            - github.com/replenish/replenish/internal/ledger
            - github.com/replenish/replenish/internal/pipeline
            - github.com/replenish/replenish/schemas
        no-temporal-below-activities:
          files:
            - "**/internal/{alert,app,audit,config,feed,gate,guard,inventory,ledger,pipeline,policy}/**"
            - "**/internal/{recommend,report,source,stockfile,web,worklist}/**"
            - "**/schemas/**"
            - "!$test"
          deny: [{pkg: go.temporal.io, desc: this layer runs without Temporal}]
        stages:
          files: ["**/internal/{feed,pipeline,worklist}/**", "!$test"]
          deny:
            - {pkg: github.com/replenish/replenish/internal/alert, desc: that is a higher layer}
            - {pkg: github.com/replenish/replenish/internal/app, desc: that is a higher layer}
            - {pkg: github.com/replenish/replenish/internal/report, desc: that is a higher layer}
            - {pkg: github.com/replenish/replenish/internal/web, desc: that is a higher layer}
        adapters:
          list-mode: lax
          files: ["**/internal/{inventory,ledger,recommend,source,stockfile}/**", "!$test"]
          deny: [*ours]
          allow:
            - github.com/replenish/replenish/internal/config
            - github.com/replenish/replenish/internal/gate
            - github.com/replenish/replenish/internal/policy
            - github.com/replenish/replenish/internal/recommend
            - github.com/replenish/replenish/internal/source
            - github.com/replenish/replenish/internal/stockfile
            - github.com/replenish/replenish/schemas
        pure:
          list-mode: lax
          files: ["**/internal/{config,gate,policy}/**", "!$test"]
          deny: [*ours]
          allow:
            - github.com/replenish/replenish/internal/policy
            - github.com/replenish/replenish/schemas
        contracts:
          files: ["**/schemas/**", "!$test"]
          deny: [*ours]
