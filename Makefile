# One set of build flags for everything, so that the Temporal server is compiled only once.
export CGO_ENABLED := 0

TOOLS := $(or $(REPLENISH_TOOLS),$(HOME)/.cache/replenish-tools)
GOLANGCI_LINT := $(TOOLS)/bin/golangci-lint-v2.12.2
WORKFLOWCHECK := $(TOOLS)/bin/workflowcheck-v0.6.0
export REPLENISH_BIN := $(CURDIR)/bin/replenish
export REPLENISH_TOOLS := $(TOOLS)
export PATH := $(TOOLS)/conda/bin:$(PATH)

.PHONY: build install demo test test-all race lint bench soak fuzz eval dist clean

build:
	go build -o bin/replenish ./cmd/replenish

install:
	go install ./cmd/replenish

demo: build
	bin/replenish demo

# Needs only Go.
test: build
	go test -timeout 40m ./...

# Also needs PostgreSQL, the temporal command, Chromium, Python and Node; .ci/install provides them.
test-all: build
	go test -p 1 -timeout 40m -tags all ./...

# The race detector needs cgo, and so a build of its own. Leaving out the embedded server keeps it short.
WITHOUT_SERVER = $(shell go list -test -f '{{if .ForTest}}{{else if eq .Name "main"}}{{.ImportPath}} {{.Deps}}{{end}}' ./... \
	| grep -v go.temporal.io/server | sed -n 's/\.test .*//p' | grep -v /tests/)
race:
	CGO_ENABLED=1 go test -race -timeout 30m $(WITHOUT_SERVER) ./tests/eval
	CGO_ENABLED=1 go test -race ./tests/simulation -run TestSoak -args -seed 25

# golangci-lint caches findings with their paths, and looks there for nolint lines: checkouts cannot share its cache.
lint: $(GOLANGCI_LINT) $(WORKFLOWCHECK)
	go vet -tags all,bench ./...
	GOLANGCI_LINT_CACHE=$(CURDIR)/bin/lint-cache $(GOLANGCI_LINT) run
	$(WORKFLOWCHECK) -config .workflowcheck.yaml -test=false ./workflows

# The linters stay out of go.mod, where they would raise versions that the Temporal server cannot take.
$(GOLANGCI_LINT):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(lastword $(subst -, ,$(@F)))
	mv $(@D)/golangci-lint $@

$(WORKFLOWCHECK):
	GOBIN=$(@D) go install go.temporal.io/sdk/contrib/tools/workflowcheck@$(lastword $(subst -, ,$(@F)))
	mv $(@D)/workflowcheck $@

# BENCH="-million -postgres" adds 1,000,000 items and the run on a cluster; "-against PATH" measures another build beside this one.
bench: build
	go test ./tests/bench -tags bench -bench . -benchtime 1x -timeout 1h -args $(BENCH)

soak:
	go test ./tests/simulation -run TestSoak -count 1 -v -timeout 2h -args -decisions 1000000

# Each fuzz test in turn, for FUZZTIME.
FUZZTIME ?= 10s
fuzz:
	@grep -r --include '*_test.go' -o '^func Fuzz[A-Za-z]*' . | while IFS=': ' read -r file _ name; do \
		go test "$$(dirname $$file)" -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZTIME) || exit 1; \
	done

# make eval URL=http://127.0.0.1:8081/v1 MODEL=NAME
eval:
	go run ./tests/eval -url "$(URL)" -model "$(MODEL)" $(EVAL)

VERSION ?= $(shell git describe --tags --always --dirty)
PLATFORMS ?= linux/amd64 darwin/arm64 windows/amd64
dist:
	rm -rf dist
	@set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*}; name=replenish-$(VERSION)-$$os-$${platform#*/}; echo "$$name"; \
		GOOS=$$os GOARCH=$${platform#*/} go build -trimpath -o dist/$$name/ \
			-ldflags '-s -w -X github.com/replenish/replenish/internal/version.release=$(VERSION)' ./cmd/replenish; \
		cp -R README.md CHANGELOG.md docs dist/$$name/; \
		git ls-files examples | grep -v '\.go$$' | tar -cf - -T - | tar -xf - -C dist/$$name; \
		tar -czf dist/$$name.tar.gz -C dist $$name; rm -r dist/$$name; \
	done

clean:
	rm -rf bin dist
