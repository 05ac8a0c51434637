package web

import (
	"context"
	"slices"
	"sync"

	"github.com/replenish/replenish/internal/ledger"
)

// maxChoices bounds a filter's menu. Search finds the rest.
const maxChoices = 500

// menus are the suppliers and locations that every list can be filtered by. Finding them reads every item,
// so they are kept until something has been decided.
type menus struct {
	mu                   sync.Mutex
	asOf                 ledger.Stamp
	suppliers, locations []string
}

func (m *menus) read(ctx context.Context, l *ledger.Ledger) (suppliers, locations []string, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	now, err := l.Stamp(ctx)
	if err != nil || now == m.asOf {
		return m.suppliers, m.locations, err
	}
	if suppliers, locations, err = l.Choices(ctx, maxChoices); err == nil {
		m.asOf, m.suppliers, m.locations = now, suppliers, locations
	}
	return suppliers, locations, err
}

// including returns a menu that has what is chosen.
func including(choices []string, chosen string) []string {
	if chosen == "" || slices.Contains(choices, chosen) {
		return choices
	}
	return append(slices.Clip(choices), chosen)
}
