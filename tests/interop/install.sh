#!/bin/sh
# Installs the programs that the interoperability tests talk to. Needs python3, and Node 22 with npm.
# Usage: tests/interop/install.sh DIR, then run the tests with REPLENISH_TOOLS=DIR.
set -eu

tools=${1:?usage: install.sh DIR}
mkdir -p "$tools"

# The marker is written last, so an install that was interrupted is done again.
installed() { [ "$(cat "$tools/$1/.installed" 2>/dev/null)" = "$2" ]; }

python_package() {
	installed "$1" "$2" && return
	python3 -m venv --clear "$tools/$1"
	"$tools/$1/bin/pip" install --quiet --disable-pip-version-check "$2"
	echo "$2" >"$tools/$1/.installed"
}

node_package() {
	installed "$1" "$2" && return
	mkdir -p "$tools/$1"
	npm install --prefix "$tools/$1" --save-exact --ignore-scripts --no-audit --no-fund --loglevel=error "$2"
	echo "$2" >"$tools/$1/.installed"
}

python_package mcp1 mcp==1.30.0
python_package mcp2 mcp==2.4.1
node_package conformance @modelcontextprotocol/conformance@0.2.0-alpha.12
node_package dbhub @bytebase/dbhub@2.1.0
node_package toolbox @toolbox-sdk/server@1.12.0
node_package postgres @modelcontextprotocol/server-postgres@0.6.2
python_package fastmcp fastmcp==4.2.12
