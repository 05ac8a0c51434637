package read

import (
	"context"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/stockfile"
	"github.com/replenish/replenish/internal/table"
)

type policies struct {
	*stockfile.Policies
	readKey string
}

// Policies returns the current version of a source's policy file, or nil if it has none.
func (f *Sources) Policies(ctx context.Context, s config.Settings) (*stockfile.Policies, error) {
	if s.Policy.File == "" {
		return nil, nil
	}
	opened := f.lock(s.Name)
	defer opened.mu.Unlock()
	onDisk, err := table.Settle(ctx, s.Policy.File)
	if err != nil {
		return nil, err
	}
	readKey := s.Policy.File + keyOf(s.PolicyFormat(), s.Flags.PolicyMemory)
	if last := opened.policies; last == nil || last.readKey != readKey || !last.Version.Equal(onDisk) {
		read, err := stockfile.ReadPolicy(ctx, s.Policy.File, s.PolicyFormat(), s.Flags.PolicyMemory)
		if err != nil {
			return nil, err
		}
		opened.policies = &policies{read, readKey}
	}
	return opened.policies.Policies, nil
}
