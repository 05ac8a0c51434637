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

// The largest file that is loaded whole, and the largest text that is streamed.
const (
	MaxBytes         = 1 << 30
	MaxStreamedBytes = 4 << 30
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
	// disk stands in for Data while a file is streamed.
	disk *os.File
}

// Load reads a file whole, once it has settled.
func Load(ctx context.Context, path string) (c Contents, _ error) {
	err := steadily(ctx, path, func(file File, disk *os.File) (err error) {
		c.File = file
		sum := sha256.New()
		c.Data, err = readAll(disk, file.Version.Size, sum)
		c.Digest = schemas.Digest(hex.EncodeToString(sum.Sum(nil)))
		return err
	})
	if err != nil {
		return Contents{}, InFile(path, err)
	}
	return c, nil
}

// Stream calls read with a settled file whose text is left on disk, and again if it changes
// meanwhile. It returns the digest of the version that was read last.
func Stream(ctx context.Context, path string, read func(Contents) error) (digest schemas.Digest, _ error) {
	err := steadily(ctx, path, func(file File, disk *os.File) error {
		if file.Version.Size > MaxStreamedBytes {
			return tooLarge(MaxStreamedBytes)
		}
		sum, summed := sha256.New(), make(chan error, 1)
		go func() {
			_, err := io.Copy(sum, io.NewSectionReader(disk, 0, file.Version.Size))
			summed <- err
		}()
		if err := read(Contents{File: file, disk: disk}); err != nil {
			return err // and closing the file ends the sum
		}
		err := <-summed
		digest = schemas.Digest(hex.EncodeToString(sum.Sum(nil)))
		return err
	})
	return digest, InFile(path, err)
}

// steadily calls read with one settled version of a file, and again if it changes meanwhile.
func steadily(ctx context.Context, path string, read func(File, *os.File) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, settleLimit, ErrUnsettled)
	defer cancel()
	for ctx.Err() == nil {
		version, err := settle(ctx, path)
		if err != nil {
			return err
		}
		disk, err := os.Open(path)
		if err != nil {
			return err
		}
		failure := read(File{Path: path, Version: version}, disk)
		_ = disk.Close()
		writing := openForWriting(path)
		if after, err := stat(path); err == nil && !writing && after.Equal(version) && !errors.Is(failure, errShrunk) {
			return failure
		}
	}
	return context.Cause(ctx)
}

var errShrunk = errors.New("the file was cut short as it was read")

func tooLarge(limit int64) error {
	return fmt.Errorf("the file is larger than %d GiB, which is the limit; export fewer columns, or split it into several sources", limit>>30)
}

func readAll(disk *os.File, size int64, sum io.Writer) (string, error) {
	if size > MaxBytes {
		return "", tooLarge(MaxBytes)
	}
	var data strings.Builder
	data.Grow(int(size))
	n, err := io.Copy(io.MultiWriter(&data, sum), io.NewSectionReader(disk, 0, size))
	if err == nil && n < size {
		err = errShrunk
	}
	return data.String(), err
}

// sheets opens the contents, loading a streamed file after all if it is not delimited text.
func (c Contents) sheets(encoding string) (sheets []grid.Sheet, err error) {
	if c.disk != nil {
		if sheets, err = grid.Stream(c.disk, c.Version.Size, encoding); sheets != nil || err != nil {
			return sheets, err
		}
		if c.Data, err = readAll(c.disk, c.Version.Size, io.Discard); err != nil {
			return nil, err
		}
	}
	return grid.Open(c.Data, encoding)
}
