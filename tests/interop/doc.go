// Package interop tests our MCP client and server against other people's: both major versions of
// the Python SDK, and the official conformance suite. Its tests have the build tag all, and need
// REPLENISH_TOOLS to name a folder filled by install.sh.
package interop
