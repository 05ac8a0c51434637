// Package examples holds the sample files that replenish demo and replenish init use.
package examples

import "embed"

// Stock and Levels are an invented coffee shop's export and its min/max sheet. Sales and Orders go with them.
var (
	//go:embed stock.csv
	Stock []byte
	//go:embed min-max.csv
	Levels []byte
)

// Configuration is a commented replenish.yaml.
//
//go:embed replenish.yaml
var Configuration []byte

// Sources has, under sources/, a folder for each system: its replenish.yaml, and the files that go beside it.
//
//go:embed sources
var Sources embed.FS
