package config

import "github.com/replenish/replenish/schemas"

// Memory ties flags to the files that they were given for, so that they neither garble nor stop a file
// from another program. The zero Memory holds every flag to any file.
type Memory struct {
	// DecimalFor and DateOrderFor are the shapes, by header and separator, of those files.
	DecimalFor   []schemas.Digest `json:"decimal_for,omitempty"`
	DateOrderFor []schemas.Digest `json:"date_order_for,omitempty"`
	// Columns are the fields whose headers were in those files, and need not be in another.
	Columns []string `json:"columns,omitempty"`
}
