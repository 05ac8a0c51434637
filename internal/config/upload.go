package config

import (
	"time"

	"github.com/replenish/replenish/schemas"
)

// DailyMaxAge lets this morning's export stand until tomorrow's is a little late.
const DailyMaxAge = schemas.Duration(26 * time.Hour)

// FileKind is what a file is read for.
type FileKind string

// The kinds of file.
const (
	StockFile     FileKind = "stock"
	SalesFile     FileKind = "sales"
	OrdersFile    FileKind = "orders"
	LevelsFile    FileKind = "levels"
	SuppliersFile FileKind = "suppliers"
)

// Upload is the last file of its kind, or of a sales channel, that was given on the page.
type Upload struct {
	Kind    FileKind `json:"kind"`
	Channel Channel  `json:"channel,omitempty"`
	// Name is the user's for it, and Path is our copy. Sales have no copy.
	Name string    `json:"name"`
	Path string    `json:"path,omitempty"`
	Who  string    `json:"who"`
	At   time.Time `json:"at"`
	// Format is how this file is written. Answers are all that has been said of files of this Shape, and
	// settle what the next one leaves in doubt. Only those for sales have columns: the flags keep the others'.
	Format  FileFormat     `json:"format,omitzero"`
	Answers FileFormat     `json:"answers,omitzero"`
	Shape   schemas.Digest `json:"shape"`
}

// formatOf gives an uploaded file its own format, so that nothing said of another file reaches it.
func (f Flags) formatOf(path string, otherwise FileFormat) FileFormat {
	for _, upload := range f.Uploads {
		if path != "" && upload.Path == path {
			upload.Format.Columns = otherwise.Columns
			return upload.Format
		}
	}
	return otherwise
}
