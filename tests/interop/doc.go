// Package interop tests our MCP client and server against other people's: both major versions of
// the Python SDK, the official conformance suite, and the database servers of the examples. Its tests
// have the build tag all, and need REPLENISH_TOOLS to name a folder filled by install.sh.
package interop
