package health

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/schemas"
)

// replacement is how long a file may be gone while a program writes it anew.
const replacement = time.Second

// Files returns the files that a source cannot do without. Sales are not among them: their history
// stands when an export is deleted once read.
func Files(s config.Settings) map[schemas.Input]string {
	files := map[schemas.Input]string{}
	for input, path := range map[schemas.Input]string{
		schemas.StockInput: s.Source.File, schemas.PolicyInput: s.Policy.File, schemas.SuppliersInput: s.Suppliers,
		schemas.OrdersInput: cmp.Or(s.Orders, &config.Input{}).File,
	} {
		if path != "" {
			files[input] = path
		}
	}
	return files
}

// LookAtFiles finds the files that have gone or come back, without reading them.
func (r *Recorder) LookAtFiles(ctx context.Context, s config.Settings) error {
	conditions, err := r.Ledger.Conditions(ctx, s.Name)
	if err != nil {
		return err
	}
	for name, path := range Files(s) {
		in, c := input{s.Name, name}, conditions[name]
		// A file that is there is not opened, which on Windows would keep its writer from replacing it.
		if lost := c.Troubled() && c.Cause == ledger.Unreachable; !lost {
			if _, err := os.Stat(path); err == nil {
				continue
			}
			time.Sleep(replacement)
		}
		if problem := unopened(path); problem != "" {
			err = r.fail(ctx, in, failure{began: r.Now(), cause: ledger.Unreachable, problem: problem})
		} else {
			err = r.end(ctx, in, r.Now())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// unopened says why a file cannot be opened, or nothing.
func unopened(path string) string {
	info, err := os.Stat(path)
	if err == nil && info.Mode().IsRegular() {
		var file *os.File
		if file, err = os.Open(path); err == nil {
			_ = file.Close()
		}
	}
	switch {
	case err == nil:
		return ""
	case errors.Is(err, fs.ErrNotExist):
		return "There is no file " + path + "."
	default:
		return table.InFile(path, err).Error() + "."
	}
}

// failRead words a file's failure as LookAtFiles does, so that it can end what a read began.
func (r *Recorder) failRead(ctx context.Context, s config.Settings, name schemas.Input, f failure) error {
	if path := Files(s)[name]; path != "" {
		if f.cause = ledger.Faulty; unopened(path) != "" {
			f.cause, f.problem = ledger.Unreachable, unopened(path)
		}
	}
	return r.fail(ctx, input{s.Name, name}, f)
}
