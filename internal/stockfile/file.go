// Package stockfile reads stock exports and policy files as people and their systems save them.
// What could mean two things is never guessed: the file is refused with the flag that settles it,
// or the one row is marked with its problem.
package stockfile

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

// Limits on a file.
const (
	MaxBytes = 1 << 30
	MaxRows  = 2_000_000
)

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
	Columns []Column
	Unread  []string
	// Places are the locations that the headers name, if they do.
	Places []string
	// NoSKU has the lines of rows with no SKU. Skipped has those of totals, footers and repeated headers.
	NoSKU, Skipped []int
}

// Column is a header, and the field that it was read as.
type Column struct{ Field, Header string }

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
