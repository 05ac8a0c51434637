package table

import (
	"context"
	"slices"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/table/layout"
)

// Headers returns the row that Open takes for the header, so that a user can name a column of a file that was
// refused. It returns nil if there is none.
func (c Contents) Headers(ctx context.Context, purpose layout.Purpose, format config.FileFormat) []string {
	reader, _ := c.Open(ctx, purpose, format, config.Memory{}) // it has its header even when it refuses the rest
	if reader == nil || reader.header == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(reader.names), func(name string) bool { return name == "" })
}
