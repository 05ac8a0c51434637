//go:build all

package worklist_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/internal/worklist/worklisttest"
	"github.com/replenish/replenish/tests/harness"
)

// The queries behind the page and alerts are tested on SQLite. PostgreSQL must give the same answers.
func TestPostgreSQLAnswersAsSQLiteDoes(t *testing.T) {
	ask := func(d *worklisttest.Desk) []any {
		d.Run("sku,location,supplier,on hand,min", "A,N,Acme,1,10", "B,S,Brass,2.5,10", "C,S,,9,10", "D,N,,,10", "E,N,,,10", "F,N,,20,10")
		d.MustTake("A", "")
		d.MustSnooze("D", time.Hour)
		ctx, l, now := t.Context(), d.Ledger, d.Now()
		census, err1 := l.Census(ctx, d.Source, now)
		taken, snoozed, err2 := l.CountMarked(ctx, d.Source, now)
		cohorts, err3 := l.Cohorts(ctx, now)
		require.Len(t, cohorts, 1, err3)
		members, err4 := l.Members(ctx, cohorts[0], now, 5)
		urgent, err5 := l.IDs(ctx, ledger.Filter{Open: true, Urgent: true, Now: now})
		pressing, err6 := l.HeldOrUrgent(ctx, []ledger.ItemID{d.Entry("A").ID, d.Entry("C").ID, d.Entry("D").ID, d.Entry("F").ID})
		suppliers, err7 := l.Suppliers(ctx, 5)
		_, locations, err8 := l.Choices(ctx, 5)
		_, err := l.Stamp(ctx)
		require.NoError(t, err)
		causes, err := l.Causes(ctx, ledger.Filter{Now: now}, 5)
		require.NoError(t, err)
		require.Equal(t, members, causes[0].First)
		b := d.Entry("B")
		later, err9 := d.Seek(ctx, ledger.Filter{Limit: 9}, b.Place(), false)
		earlier, err10 := d.Seek(ctx, ledger.Filter{Limit: 9, Taken: true}, b.Place(), true)
		require.NoError(t, errors.Join(err1, err2, err3, err4, err5, err6, err7, err8, err9, err10))
		slices.Sort(pressing)
		skus := func(entries []worklist.Entry) (joined string) {
			for _, e := range entries {
				joined += string(e.SKU)
			}
			return joined
		}
		return []any{census, taken, snoozed, cohorts[0].Count, members[0].Item, urgent, pressing, suppliers, locations, skus(later), skus(earlier)}
	}
	assert.Equal(t, ask(worklisttest.New(t)), ask(worklisttest.At(t, harness.StartPostgres(t).NewDatabase())))
}

func TestBuyingOnPostgreSQL(t *testing.T) {
	server := harness.StartPostgres(t)
	wholeOrders(t, worklisttest.At(t, server.NewDatabase()))
	transfers(t, worklisttest.At(t, server.NewDatabase()))
}

func TestMoreLongListsAtOnceThanThereAreConnections(t *testing.T) {
	d := worklisttest.At(t, harness.StartPostgres(t).NewDatabase())
	lines := []string{"sku,location,on hand,min"}
	for n := range 2500 {
		lines = append(lines, fmt.Sprintf("S%d,North,1,10", n))
	}
	d.Run(lines...)
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	defer cancel()
	var lists sync.WaitGroup
	for range 40 {
		lists.Go(func() {
			entries, err := ledger.Collect(d.List(ctx, ledger.Filter{}))
			assert.NoError(t, err)
			assert.Equal(t, 2500, len(entries))
		})
	}
	lists.Wait()
}
