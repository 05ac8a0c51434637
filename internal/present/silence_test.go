package present

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

var noon = time.Date(2026, 10, 12, 12, 0, 0, 0, time.UTC)

func TestARunInWhichNoItemWasAnsweredIsNoGoodRun(t *testing.T) {
	hourly := []schemas.Schedule{schemas.Schedule{Cron: "0 * * * *"}.WithDefaults()}
	down := Hold{HoldCount: schemas.HoldCount{Reason: schemas.SourceUnavailable, Count: 2, Oldest: noon}}
	s := SourceStatus{At: noon, LastGoodRun: noon, Items: 2, Holds: []Hold{down}}
	assert.Equal(t, "It gave no stock for any item: the source could not be reached.", s.silence(config.Empty(), ledger.Source{}, hourly, nil))
	assert.Empty(t, s.silence(config.Empty(), ledger.Source{}, nil, nil), "a source that is run by hand gets days")
	s.Items++
	assert.Empty(t, s.silence(config.Empty(), ledger.Source{}, hourly, nil))
}

func TestASourceTakenOutOfTheConfigurationIsNotSilent(t *testing.T) {
	s := SourceStatus{Source: "old", At: noon, LastGoodRun: noon.AddDate(-1, 0, 0)}
	assert.Empty(t, s.silence(&config.Config{Path: config.DefaultFile}, ledger.Source{}, nil, nil))
}
