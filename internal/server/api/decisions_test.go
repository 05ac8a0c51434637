package api

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/client"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/schemas"
)

type page struct {
	client.List
	Total int
	Next  string
}

func (s *site) page(address string) page { return read[page](s, http.StatusOK, s.get(address)) }

// skus follows a query through all its pages, doing something after each.
func (s *site) skus(query string, between func()) (skus []schemas.SKU) {
	for next := "/v1/decisions?" + query; next != ""; between() {
		p := s.page(next)
		for _, d := range p.Decisions {
			skus = append(skus, d.SKU)
		}
		next = p.Next
	}
	return skus
}

func TestDecisionsAreFilteredAndPaged(t *testing.T) {
	s := stocked(t)
	s.MustTake("NUT", "")
	s.MustSnooze("PIN", time.Hour)
	for query, want := range map[string][]schemas.SKU{
		"": {"BOLT", "NUT", "GAP", "PIN"}, "limit=1": {"BOLT", "NUT", "GAP", "PIN"}, "supplier=Acme&limit=2": {"BOLT", "GAP", "PIN"},
		"open=true": {"BOLT"}, "taken=true": {"NUT"}, "outcome=hold": {"GAP"}, "reason=stock_sufficient&source=default": {"PIN"},
		"sku=NUT": {"NUT"}, "search=WING": {"NUT"}, "search=%25": nil, "location=North": nil, "snoozed=true": {"PIN"},
	} {
		assert.Equal(t, want, s.skus(query, func() {}), query)
		assert.Equal(t, len(want), s.page("/v1/decisions?"+query).Total, query)
	}
	for query, want := range map[string]int{
		"outcom=hold": 400, "outcome=held": 400, "reason=old": 400, "open=perhaps": 400, "limit=0": 400, "limit=1001": 400, "limit=1000": 200,
		"cursor=x": 400, "sku=A&sku=B": 400, "sku=%zz": 400, "search=" + strings.Repeat("x", 1001): 400, "source=nope": 404,
	} {
		assert.Equal(t, want, s.get("/v1/decisions?"+query).Code, query)
	}
}

func TestPagingDuringSweepsGivesEachItemOnce(t *testing.T) {
	s, turn := newSite(t), 0
	sweep := func() {
		lines := []string{header}
		for i := range 9 {
			lines = append(lines, fmt.Sprintf("S%d,,,%d,10,30", i, (i+4*turn)%9))
		}
		s.Run(lines...)
		turn++
	}
	sweep()
	want := s.skus("", func() {})
	assert.ElementsMatch(t, want, s.skus("limit=2", sweep))

	first := s.page("/v1/decisions?open=true&limit=2")
	gone := s.Entries(ledger.Filter{})[2].SKU
	s.MustTake(gone, "")
	second := s.page(first.Next)
	require.Len(t, second.Decisions, 2)
	assert.NotContains(t, []schemas.SKU{second.Decisions[0].SKU, second.Decisions[1].SKU}, gone)

	next := s.page("/v1/decisions?limit=2").Next
	s.restart()
	assert.Equal(t, http.StatusOK, s.get(next).Code, "the list is the same")
	sweep()
	s.restart()
	assert.Equal(t, schemas.RefusedCursorGone, read[schemas.Refusal](s, http.StatusGone, s.get(next)).Code)
}

func TestAnEmptyListSaysWhyItMayMislead(t *testing.T) {
	s := newSite(t)
	state := func() (schemas.SourceState, string) {
		p := s.page("/v1/decisions?open=true")
		assert.Empty(t, p.Decisions)
		assert.Equal(t, p.Health, s.changes("").Health)
		return p.Sources[0].State, strings.Join(p.Warnings, " ")
	}
	assert.Len(t, s.page("/v1/decisions").Warnings, 1)
	s.Export(0, header, "A,,,50,10,30")
	got, _ := state()
	assert.Equal(t, schemas.SourceUnread, got)

	s.Sweep()
	got, said := state()
	assert.Equal(t, schemas.SourceOK, got)
	assert.Empty(t, said)

	s.Wait(s.Entry("A").MaxAge.Std() + time.Minute)
	got, _ = state()
	assert.Equal(t, schemas.SourceStale, got)

	s.Sweep()
	got, said = state()
	assert.Equal(t, schemas.SourceHeld, got)
	assert.Contains(t, said, "1 item held, and may need ordering: the stock is too old.")

	_, err := s.Ledger.BeginRun(t.Context(), "failed", ledger.Run{Source: s.Source, State: schemas.Stopped, Problem: "The file is gone."}, true)
	require.NoError(t, err)
	got, said = state()
	assert.Equal(t, schemas.SourceFailing, got)
	assert.Contains(t, said, "The file is gone.")
}

func TestADecisionIsFoundByItsID(t *testing.T) {
	s := newSite(t)
	s.Run(header, "A,,,2,10,30")
	first := s.page("/v1/decisions").Decisions[0]
	address := "/v1/decisions/" + first.ID.String()
	assert.Equal(t, first, read[client.Decision](s, http.StatusOK, s.get(address)))

	s.Wait(time.Hour)
	s.Run(header, "A,,,2,10,30")
	assert.Equal(t, first.RecommendationID, s.page("/v1/decisions").Decisions[0].RecommendationID)
	assert.Equal(t, client.Decision{Decision: first.Decision}, read[client.Decision](s, http.StatusOK, s.get(address)))

	_, err := s.Ledger.Prune(t.Context(), s.Now(), s.Now(), false)
	require.NoError(t, err)
	for _, missing := range []string{address, "/v1/decisions/d999-0", "/v1/decisions/bolt"} {
		assert.Equal(t, http.StatusNotFound, s.get(missing).Code, missing)
	}
}

func TestChangesFollowACursor(t *testing.T) {
	s := newSite(t)
	start := s.changes("")
	s.Run(header, "A,,,2,10,30", "B,,,,10,30")
	first := read[client.Changes](s, http.StatusOK, s.get("/v1/changes?limit=1&after="+string(start.Next)))
	require.Len(t, first.Changes, 1)
	assert.True(t, first.More)
	opened := first.Changes[0]
	assert.Equal(t, schemas.Change{
		Type: schemas.ChangeOpened, At: s.Now(), RecommendationID: opened.RecommendationID, Source: s.Source, Item: schemas.Item{SKU: "A"}, ToOrder: "28", Decision: opened.Decision,
	}, opened)
	assert.Equal(t, s.Entry("A").Decision, opened.Decision.ID)

	second := s.changes(first.Next)
	assert.Equal(t, schemas.ChangeHeld, second.Changes[0].Type)
	assert.False(t, second.More)
	s.Sweep()
	assert.Equal(t, second.Next, s.changes(second.Next).Next)

	s.MustSnooze("A", time.Hour)
	assert.Equal(t, schemas.ClosedSnoozed, s.changes(second.Next).Changes[0].Why)
	_, err := s.Ledger.Prune(t.Context(), s.Now().Add(time.Second), s.Now(), false)
	require.NoError(t, err)
	for query, want := range map[string]int{"after=" + string(second.Next): 410, "after=12": 400, "cursor=x": 400, "limit=0": 400, "after=&after=": 400} {
		assert.Equal(t, want, s.get("/v1/changes?"+query).Code, query)
	}

	s.Wait(time.Hour)
	assert.NotEmpty(t, s.page("/v1/decisions?open=true").Decisions[0].RecommendationID, "the snooze has ended")
}

func TestOnlyALookupInALargeLedgerHasHealthAMomentOld(t *testing.T) {
	s := newSite(t)
	rows := []string{header}
	for i := range 10_000 {
		rows = append(rows, fmt.Sprintf("A%d,,,50,10,30", i))
	}
	s.Export(0, rows...)
	s.Sweep()
	state := func(query string) schemas.SourceState { return s.page("/v1/decisions?" + query).Sources[0].State }
	assert.Equal(t, schemas.SourceOK, state("sku=A1"))
	_, err := s.Ledger.BeginRun(t.Context(), "failed", ledger.Run{Source: s.Source, State: schemas.Stopped, Problem: "The file is gone."}, true)
	require.NoError(t, err)
	assert.Equal(t, schemas.SourceOK, state("sku=A1"))
	assert.Equal(t, schemas.SourceFailing, state("sku=A1&open=true"))
	assert.Equal(t, schemas.SourceFailing, state("sku=A1"))
}
