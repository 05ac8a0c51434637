package config

import (
	"cmp"
	"maps"
	"slices"

	"github.com/replenish/replenish/schemas"
)

// Memory ties flags to the files that they were given for, so that they neither garble nor stop a file
// from another program. The zero Memory holds every flag to any file.
type Memory struct {
	// DecimalFor and DateOrderFor are the shapes, by header and separator, of those files.
	DecimalFor   []schemas.Digest `json:"decimal_for,omitempty"`
	DateOrderFor []schemas.Digest `json:"date_order_for,omitempty"`
	// Columns are the fields whose headers were in those files, and need not be in another.
	Columns []string `json:"columns,omitempty"`
}

// Reaches reports whether a flag that was given for some shapes of file holds for this one.
func Reaches(givenFor []schemas.Digest, shape schemas.Digest) bool {
	return givenFor == nil || slices.Contains(givenFor, shape)
}

// Tie records that the flags have served for files of these shapes.
func (f Flags) Tie(shapes ...schemas.Digest) Flags {
	tie := func(givenFor *[]schemas.Digest, flag string) {
		if *givenFor == nil && flag != "" {
			*givenFor = shapes
		}
	}
	tie(&f.Memory.DecimalFor, f.Decimal)
	tie(&f.Memory.DateOrderFor, f.DateOrder)
	tie(&f.PolicyMemory.DecimalFor, f.Decimal)
	f.Memory.Columns, f.PolicyMemory.Columns = f.Columns.fieldsBut(nil), f.PolicyColumns.fieldsBut(nil)
	return f
}

// WithAnswers adds only the columns that a source remembers, as far as its configuration leaves them open.
func (f Flags) WithAnswers(remembered Flags, source Source, policy Policy) Flags {
	f.Columns, f.Memory.Columns = f.Columns.recall(remembered.Columns.beside(source.Columns))
	f.PolicyColumns, f.PolicyMemory.Columns = f.PolicyColumns.recall(remembered.PolicyColumns.beside(policy.Columns))
	f.InputFlags = f.withAnswers(remembered.InputFlags)
	return f
}

// recallFormat lays today's word on how files are written over what was said of earlier ones.
func (f Flags) recallFormat(earlier Flags) Flags {
	f = f.recallPolicyFormat(earlier)
	if f.File != "" && f.File != earlier.File {
		earlier.Encoding = "" // nothing in a file shows that it shares another's
		if earlier.Memory.DecimalFor == nil {
			earlier.Decimal = ""
		}
		if earlier.Memory.DateOrderFor == nil {
			earlier.DateOrder = ""
		}
	}
	if f.Decimal == "" {
		f.Memory.DecimalFor = earlier.Memory.DecimalFor
	}
	if f.DateOrder == "" {
		f.Memory.DateOrderFor = earlier.Memory.DateOrderFor
	}
	given := f.Columns
	f.FileFormat = f.FileFormat.Over(earlier.FileFormat)
	f.Columns, f.Memory.Columns = given.recall(earlier.Columns)
	return f
}

// recallPolicyFormat keeps a remembered policy file as it was read. Today's --encoding and --decimal
// reach it only if it is named again.
func (f Flags) recallPolicyFormat(earlier Flags) Flags {
	const unmarked = "utf-8"
	f.PolicyColumns, f.PolicyMemory.Columns = f.PolicyColumns.recall(earlier.PolicyColumns)
	afresh, same := f.PolicyFile != "" || earlier.PolicyFile == "", f.PolicyFile == "" || f.PolicyFile == earlier.PolicyFile
	switch {
	case f.Encoding != "" && afresh:
	case same:
		f.PolicyEncoding = cmp.Or(earlier.PolicyEncoding, earlier.Encoding, unmarked)
	default:
		f.PolicyEncoding = unmarked
	}
	if mark := cmp.Or(earlier.PolicyDecimal, earlier.Decimal); mark != "" && (f.Decimal == "" || !afresh) {
		f.PolicyDecimal, f.PolicyMemory.DecimalFor = mark, earlier.PolicyMemory.DecimalFor
	}
	return f
}

// recall lays the columns over earlier ones, and says which fields are from those alone.
func (c Columns) recall(earlier Columns) (Columns, []string) {
	merged := c.Over(earlier)
	return merged, merged.fieldsBut(c)
}

// beside leaves out the fields and headers that a configuration speaks of.
func (c Columns) beside(configured Columns) Columns {
	open := configured.Over(c)
	maps.DeleteFunc(open, func(field string, _ Headers) bool { _, set := configured[field]; return set && field != IgnoreField })
	if ignored := configured[IgnoreField]; ignored != nil {
		open[IgnoreField] = slices.DeleteFunc(open[IgnoreField], func(header string) bool { return slices.Contains(ignored, header) })
	}
	return open
}

func (c Columns) fieldsBut(others Columns) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c)), func(field string) bool { _, given := others[field]; return given })
}
