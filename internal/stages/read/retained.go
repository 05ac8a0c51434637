package read

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/stockfile"
	"github.com/replenish/replenish/internal/table"
	"github.com/replenish/replenish/schemas"
)

// retainedLayers is what a pass keeps of its Layers, so that verify can give its items their policies again.
type retainedLayers struct {
	Settings  config.Settings `json:"settings"`
	Policies  *retainedFile   `json:"policies,omitempty"`
	Suppliers *retainedFile   `json:"suppliers,omitempty"`
}

// retainedFile names a piece of evidence, and says how it was read.
type retainedFile struct {
	Name   string            `json:"name"`
	Digest schemas.Digest    `json:"digest"`
	Format config.FileFormat `json:"format,omitzero"`
	Memory config.Memory     `json:"memory,omitzero"`
}

// Retain makes the part that keeps the defaults and the files. Each version of a file is stored once.
func (l *Layers) Retain() (part ledger.Part, err error) {
	s := &l.Settings
	kept := retainedLayers{Settings: config.Settings{
		Source: config.Source{MaxAge: s.Source.MaxAge, ClockSkew: s.Source.ClockSkew},
		Policy: config.Policy{Levels: s.Policy.Levels, NegativeStock: s.Policy.NegativeStock},
	}}
	if s.Model != nil {
		kept.Settings.Model = &config.Model{QuantityBand: s.Model.QuantityBand}
	}
	retain := func(role string, file *table.Contents, format config.FileFormat, memory config.Memory) *retainedFile {
		part.Pieces = append(part.Pieces, ledger.Piece{Digest: file.Digest, Slot: string(s.Name) + " " + role, Bytes: func() []byte { return []byte(file.Data) }})
		return &retainedFile{filepath.Base(file.Path), file.Digest, format, memory}
	}
	if l.Policies != nil {
		kept.Policies = retain("policies", &l.Policies.Contents, s.PolicyFormat(), s.Flags.PolicyMemory)
	}
	if l.Suppliers != nil {
		kept.Suppliers = retain("suppliers", &l.Suppliers.Contents, s.SuppliersFormat(), config.Memory{})
	}
	part.Name = ledger.Levels
	part.Body, err = json.Marshal(kept)
	return part, err
}

// RetainedFiles reads Layers back. It keeps the last few files parsed, and is safe for concurrent use.
type RetainedFiles struct {
	policies  recent[stockfile.Policies]
	suppliers recent[stockfile.Suppliers]
}

// Layers returns what a pass retained, which lacks the stock file and the time, or nil if it retained none.
func (f *RetainedFiles) Layers(ctx context.Context, l *ledger.Ledger, pass schemas.PassID) (*Layers, error) {
	body, err := l.Part(ctx, pass, ledger.Levels)
	if errors.Is(err, ledger.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var kept retainedLayers
	if err := json.Unmarshal(body, &kept); err != nil {
		return nil, err
	}
	policies, policiesErr := f.policies.get(ctx, l, kept.Policies, func(c table.Contents) (*stockfile.Policies, error) {
		return stockfile.ParsePolicies(ctx, c, kept.Policies.Format, kept.Policies.Memory)
	})
	suppliers, suppliersErr := f.suppliers.get(ctx, l, kept.Suppliers, func(c table.Contents) (*stockfile.Suppliers, error) {
		return stockfile.ParseSuppliers(ctx, c, kept.Suppliers.Format)
	})
	return &Layers{Settings: kept.Settings, Policies: policies, Suppliers: suppliers}, cmp.Or(policiesErr, suppliersErr)
}

// recentFiles allows for several sources' passes taking turns.
const recentFiles = 8

type recent[T any] struct {
	mu     sync.Mutex
	keys   []string
	values []*T
}

func (r *recent[T]) get(ctx context.Context, l *ledger.Ledger, file *retainedFile, parse func(table.Contents) (*T, error)) (*T, error) {
	if file == nil {
		return nil, nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	key := fmt.Sprint(*file)
	if i := slices.Index(r.keys, key); i >= 0 {
		return r.values[i], nil
	}
	data, err := l.Piece(ctx, file.Digest)
	if err != nil {
		return nil, err
	}
	if schemas.DigestOf(data) != file.Digest {
		return nil, fmt.Errorf("the retained %s has changed", file.Name)
	}
	value, err := parse(table.Contents{File: table.File{Path: file.Name, Digest: file.Digest}, Data: string(data)})
	if err == nil {
		old := max(0, len(r.keys)+1-recentFiles)
		r.keys, r.values = append(slices.Delete(r.keys, 0, old), key), append(slices.Delete(r.values, 0, old), value)
	}
	return value, err
}
