// Package table is the one reader of every table that people and their systems save. It waits for a
// file to settle, finds the header, matches the columns, and tells the rows from totals and footers.
// What could mean two things is never guessed: the file is refused with the flag that settles it,
// or the one row is marked with its fault.
package table

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/replenish/replenish/internal/table/grid"
	"github.com/replenish/replenish/schemas"
)

// MaxBytes is the largest file that is loaded whole.
const MaxBytes = 1 << 30

// ErrEmpty means that the file holds nothing, not even a header.
var ErrEmpty = grid.ErrEmpty

// File says what was read, and how.
type File struct {
	Path    string
	Version Version
	Digest  schemas.Digest
	// Sheet is the worksheet or the JSON key that held the table, if any.
	Sheet string
	// Layout names the export that was recognised, or is "plain". Caveat, if set, is a sentence or
	// two that a planner should read about that export.
	Layout, Caveat string
	// Shape is the same for files with the same header and separator.
	Shape schemas.Digest
	// Columns were used; Unread are the other headers.
	Columns []Use
	Unread  []string
	// Places are the locations that the headers name, if they do.
	Places []string
	// NoSKU has the lines of rows with no SKU. Skipped has those of totals, footers and repeated headers.
	NoSKU, Skipped []int
}

// Use is a header, and the field that it was read as.
type Use struct{ Field, Header string }

// Contents is one settled version of a file, not yet parsed.
type Contents struct {
	File
	Data string `json:"-"`
}

// Load reads a file once it has settled.
func Load(ctx context.Context, path string) (Contents, error) {
	file, data, err := load(ctx, path)
	return Contents{File: file, Data: data}, InFile(path, err)
}

// load reads one settled version of a file whole, again if it changes meanwhile.
func load(ctx context.Context, path string) (File, string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, settleLimit, ErrUnsettled)
	defer cancel()
	for ctx.Err() == nil {
		version, err := settle(ctx, path)
		if err != nil {
			return File{}, "", err
		}
		if version.Size > MaxBytes {
			return File{}, "", fmt.Errorf("the file is larger than %d GiB, which is the limit; export fewer columns, or split it into several sources", MaxBytes>>30)
		}
		data, digest, err := readAll(path, version.Size)
		if err != nil {
			return File{}, "", err
		}
		writing := openForWriting(path)
		if after, err := stat(path); err == nil && !writing && after.Equal(version) && int64(len(data)) == version.Size {
			return File{Path: path, Version: version, Digest: digest}, data, nil
		}
	}
	return File{}, "", context.Cause(ctx)
}

func readAll(path string, size int64) (string, schemas.Digest, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", "", err
	}
	var data strings.Builder
	data.Grow(int(size))
	sum := sha256.New()
	_, err = io.Copy(io.MultiWriter(&data, sum), io.LimitReader(file, size))
	return data.String(), schemas.Digest(hex.EncodeToString(sum.Sum(nil))), errors.Join(err, file.Close())
}
