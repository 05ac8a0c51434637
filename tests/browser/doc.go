// Package browser drives the planner's page in Chromium, against the built binary. Its tests need
// the build tag "all", and chromium on PATH or named by REPLENISH_CHROMIUM.
package browser
