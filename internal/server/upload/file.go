package upload

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/demand"
	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/schemas"
)

// Kinds are the files that can be uploaded, in the order in which they are shown.
var Kinds = []config.FileKind{config.StockFile, config.SalesFile, config.OrdersFile, config.LevelsFile, config.SuppliersFile}

// MaxBytes is the limit on each file.
const MaxBytes = table.MaxBytes

var limit int64 = MaxBytes

// File is one file of a draft, and what has been said about it.
type File struct {
	kind config.FileKind
	name string
	// path is our copy. Sales name customers, so they are never written down, and are in text instead.
	path, text string
	// saved is the file's modification time, if the browser told it.
	saved time.Time

	said    config.FileFormat
	trusted bool
	// counted is when a stock file's stock was, and channel which sales a sales file has.
	counted counted
	channel *config.Channel

	// sales is the text as it was last read, and salesFormat how.
	sales       *demand.Sales
	salesFormat string
}

// Receive reads a file from the browser. It must then be submitted or dropped.
func (b *Inbox) Receive(kind config.FileKind, name string, body io.Reader) (*File, error) {
	f := &File{kind: kind, name: safeName(name, kind)}
	var size int64
	var err error
	if body = io.LimitReader(body, limit+1); kind == config.SalesFile {
		var text strings.Builder
		size, err = io.Copy(&text, body)
		f.text = text.String()
	} else {
		size, err = b.write(f, body)
	}
	if size > limit {
		err = config.InputError{Err: fmt.Errorf("%s is larger than %d GiB, which is the limit; export fewer columns or a shorter period", f.name, MaxBytes>>30)}
	}
	if err != nil {
		b.Drop(f)
		return nil, err
	}
	return f, nil
}

// write gives each file a new folder, so that it can keep its name and replace nothing.
func (b *Inbox) write(f *File, body io.Reader) (int64, error) {
	f.path = filepath.Join(b.folder(), strings.ToLower(rand.Text()[:10]), f.name)
	if err := os.MkdirAll(filepath.Dir(f.path), 0o700); err != nil {
		return 0, err
	}
	disk, err := os.OpenFile(f.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return 0, err
	}
	size, err := io.Copy(disk, body)
	return size, errors.Join(err, disk.Sync(), disk.Close())
}

// safeName is a browser's name for a file, as one that any system can store.
func safeName(name string, kind config.FileKind) string {
	name = strings.Map(func(r rune) rune {
		if strings.ContainsRune(`<>:"|?*\`, r) {
			return '_'
		}
		return r
	}, schemas.Printable(path.Base(strings.ReplaceAll(name, `\`, "/"))))
	const longest = 200
	if name = strings.Trim(strings.ToValidUTF8(name[:min(len(name), longest)], ""), ". /"); !filepath.IsLocal(name) {
		return string(kind)
	}
	return name
}

func (b *Inbox) folder() string {
	dir, _ := filepath.Abs(b.App.Dir) // it fails only if the ledger's own folder has gone
	return filepath.Join(dir, "uploads")
}

// Drop deletes files that have not become a source's. Any may be nil.
func (b *Inbox) Drop(files ...*File) {
	for _, f := range files {
		if f != nil {
			b.remove(f.path)
		}
	}
}

// remove deletes one of our copies, unless a source reads it. Tidy gets any that it cannot.
func (b *Inbox) remove(path string) {
	if filepath.Dir(filepath.Dir(path)) != b.folder() {
		return
	}
	sources, err := b.App.Ledger.Sources(context.Background())
	for _, s := range sources {
		if slices.Contains(s.Files(), path) || s.Part != nil && s.Part.File == path {
			return
		}
	}
	if err == nil {
		_ = os.Remove(path)
		_ = os.Remove(filepath.Dir(path))
	}
}

// ours matches the folders that write makes.
var ours = strings.Repeat("[a-z2-7]", 10)

// Tidy deletes the files of drafts that an earlier process left. Call it before any upload.
func (b *Inbox) Tidy(ctx context.Context) error {
	copies, _ := fs.Glob(os.DirFS(b.folder()), ours+"/*") // the pattern is sound
	sources, err := b.App.Ledger.Sources(ctx)
	if err != nil {
		return err
	}
	for _, name := range copies {
		// A data folder that has been moved still has its sources' files, under their old paths.
		used := false
		for _, s := range sources {
			used = used || slices.ContainsFunc(s.Files(), func(file string) bool { return strings.HasSuffix(filepath.ToSlash(file), "/"+name) })
		}
		if !used {
			b.remove(filepath.Join(b.folder(), name))
		}
	}
	return nil
}
