package stockfile

import "context"

// Contents is one settled version of a file, not yet parsed.
type Contents struct {
	File
	Data string `json:"-"`
}

// Load reads a file once it has settled.
func Load(ctx context.Context, path string) (Contents, error) {
	file, data, err := load(ctx, path)
	return Contents{file, data}, inFile(path, err)
}

// Table reads the contents as stock. A bad row does not fail it: see Snapshot.
func (c Contents) Table(ctx context.Context, o Options) (*Table, error) {
	table, err := parseTable(ctx, c.File, c.Data, o)
	return table, inFile(c.Path, err)
}
