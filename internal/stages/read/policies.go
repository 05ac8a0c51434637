package read

import (
	"context"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/stockfile"
	"github.com/replenish/replenish/internal/table"
)

// parsedOnce keeps a file that has been read, while its version and the way it is read stay the same.
type parsedOnce[T any] struct {
	value   *T
	version table.Version
	readKey string
}

func (p *parsedOnce[T]) get(ctx context.Context, path, readKey string, read func() (*T, table.Version, error)) (*T, error) {
	onDisk, err := table.Settle(ctx, path)
	if err != nil {
		return nil, err
	}
	if readKey += path; p.value == nil || p.readKey != readKey || !p.version.Equal(onDisk) {
		value, version, err := read()
		if err != nil {
			return nil, err
		}
		*p = parsedOnce[T]{value, version, readKey}
	}
	return p.value, nil
}

// Policies returns the current version of a source's policy file, or nil if it has none.
func (f *Sources) Policies(ctx context.Context, s config.Settings) (*stockfile.Policies, error) {
	if s.Policy.File == "" {
		return nil, nil
	}
	opened := f.lock(s.Name)
	defer opened.mu.Unlock()
	return opened.policies.get(ctx, s.Policy.File, keyOf(s.PolicyFormat(), s.Flags.PolicyMemory), func() (*stockfile.Policies, table.Version, error) {
		read, err := stockfile.ReadPolicy(ctx, s.Policy.File, s.PolicyFormat(), s.Flags.PolicyMemory)
		if err != nil {
			return nil, table.Version{}, err
		}
		return read, read.Version, nil
	})
}

// Suppliers returns the current version of a source's suppliers file, or nil if it has none.
func (f *Sources) Suppliers(ctx context.Context, s config.Settings) (*stockfile.Suppliers, error) {
	if s.Suppliers == "" {
		return nil, nil
	}
	opened := f.lock(s.Name)
	defer opened.mu.Unlock()
	format := s.SuppliersFormat()
	return opened.suppliers.get(ctx, s.Suppliers, keyOf(format, ""), func() (*stockfile.Suppliers, table.Version, error) {
		read, err := stockfile.ReadSuppliers(ctx, s.Suppliers, format)
		if err != nil {
			return nil, table.Version{}, err
		}
		return read, read.Version, nil
	})
}
