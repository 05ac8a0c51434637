package terminal_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/present/terminal"
	"github.com/replenish/replenish/internal/recommend/modeltest"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/internal/worklist/worklisttest"
	"github.com/replenish/replenish/schemas"
)

func explanation(t *testing.T, d *worklisttest.Desk, e worklist.Entry, id schemas.DecisionID) string {
	t.Helper()
	x, err := present.Explain(t.Context(), d.Worklist, e, id, present.Links{UI: "http://127.0.0.1:8233/", Namespace: "default"})
	require.NoError(t, err)
	return printed(t, terminal.Printer{}, func(printer terminal.Printer) error { return printer.Explanation(x) })
}

func assertInOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		_, rest, found := strings.Cut(text, part)
		require.True(t, found, "%q is not in what is left:\n%s", part, text)
		text = rest
	}
}

func TestAnExplanationCanBeCheckedByHand(t *testing.T) {
	const header = "sku,on hand,on order,min,max,multiple"
	d := worklisttest.New(t)
	d.Export(3*time.Hour, header, "A,30,0,10,30,12", "B,1,0,10,30,12")
	d.Sweep()
	held := d.Entry("A").Decision
	d.Wait(time.Hour)
	d.Export(5*time.Minute, header, "A,4,1,10,30,12", "B,1,0,10,30,12")
	d.Sweep()
	_, err := d.Take(t.Context(), d.Entry("A"), worklist.Taking{Terms: worklist.Terms{Ref: "PO-7"}, Signature: worklist.Signature{Who: "buyer", Why: "weekly order"}})
	require.NoError(t, err)

	e := d.Entry("A")
	text := explanation(t, d, e, e.Decision)
	assertInOrder(t, text, "Prepare 36", "taken: 36", "As of 2026-10-12 08:55 EDT", "stated with --as-of", "5 minutes old when decided; the limit is 30m", "line 2",
		"4 on hand + 1 on order - committed (not supplied) = 5", "Reorder point 10, order up to 30, multiples of 12", "From the stock row",
		"less position 5: 25", "multiple of 12: 36", "by the rules", "FetchSnapshot", "Decide",
		"buyer took 36, due 2026-10-19 EDT, ref PO-7 (t", "): weekly order", "Earlier decisions", "Held: the stock is too old; position 30",
		"http://127.0.0.1:8233/namespaces/default/workflows/replenish%2Fdefault%2F", "replenish serve")
	assert.Equal(t, 13, strings.Count(text, "✓ established"))

	text = explanation(t, d, e, held)
	assertInOrder(t, text, "Held: the stock is too old", "Released by: A fresher export", "held since 2026-10-12 08:00 EDT", "not the current decision",
		"not to be acted on", "✗ failed       It is inside the freshness limit", "· not reached")
	assert.NotContains(t, text, "Earlier decisions")

	_, err = present.Explain(t.Context(), d.Worklist, d.Entry("B"), held, present.Links{})
	assert.ErrorIs(t, err, worklist.ErrUnknownItem)
}

func TestAModelsWordsAreLabelledAsItsOwn(t *testing.T) {
	d := worklisttest.New(t)
	model := modeltest.New(t, func(r modeltest.Request) modeltest.Reply {
		if r.Recommendation.SKU == "B" {
			return modeltest.Reply{Text: "Order plenty."}
		}
		r.Recommendation.Quantity, r.Recommendation.Reason = "35", "A promotion is coming."
		return modeltest.Say(r.Recommendation)
	})
	d.Config.Model = new(model.Config(config.Chat))
	for range 2 {
		d.Wait(time.Minute)
		d.Run(header, "A,,,2,10,30", "B,,,2,10,30")
	}
	a, b := d.Entry("A"), d.Entry("B")
	assertInOrder(t, explanation(t, d, a, a.Decision), "less position 2: 28", "Prepare 35, by the model", "Reused", "The model's reason: “A promotion is coming.”")
	assertInOrder(t, explanation(t, d, b, b.Decision), "None from the model", "The model's reply: “Order plenty.”")
}

func TestNoSumIsShownForStockThatWasNotRead(t *testing.T) {
	d := worklisttest.New(t)
	d.Run(header, "BAD,,,2,10,30", "GONE,,,2,10,30", "KEPT,,,2,10,30")
	d.Run(header, "BAD,,,lots,10,30", "KEPT,,,2,10,30")
	for _, sku := range []schemas.SKU{"BAD", "GONE"} {
		e := d.Entry(sku)
		assert.NotContains(t, explanation(t, d, e, e.Decision), " on order ", sku)
	}
}
