package upload

import "testing"

// SetLimit spares a test from writing a gibibyte.
func SetLimit(t *testing.T, bytes int64) {
	limit = bytes
	t.Cleanup(func() { limit = MaxBytes })
}
