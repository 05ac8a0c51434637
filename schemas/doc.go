// Package schemas holds the contracts between replenish and the outside: the JSON Schema files,
// their Go types, and validation. It imports nothing else from this module.
package schemas
