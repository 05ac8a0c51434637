package simulation

import (
	"encoding/json"
	"math/big"
	"net/http"

	"github.com/replenish/replenish/internal/recommend/modeltest"
	"github.com/replenish/replenish/schemas"
)

// The faults of a model's answer, beside otherItem.
const (
	refused      fault = "refusal"
	cutOff       fault = "out of tokens"
	filtered     fault = "content filter"
	prose        fault = "not JSON"
	offContract  fault = "an unknown decision"
	wantsHold    fault = "hold"
	citesOther   fault = "cites another item's record"
	citesEarlier fault = "cites the step before"
	citesNothing fault = "cites an invented record"
	contrary     fault = "the opposite decision"
	// adjusted may or may not be within bounds.
	adjusted fault = "another quantity ordered"
)

// asking names a question by the record that the model was shown.
type asking struct {
	item  schemas.Item
	shown schemas.EvidenceID
}

// advice is what the model really said.
type advice struct {
	schemas.Recommendation
	fault fault
	// stock is the quantity on hand that it was shown.
	stock string
}

func (w *world) answer(request modeltest.Request) modeltest.Reply {
	switch w.weather[w.now()].model {
	case overloaded:
		return modeltest.Fail(http.StatusServiceUnavailable, "server_error", "Overloaded.")
	case throttled:
		return modeltest.Busy("0.001") // This wait is in real time.
	case forbidden:
		return modeltest.Fail(http.StatusForbidden, "invalid_api_key", "No.")
	case hungUp:
		panic(http.ErrAbortHandler)
	case garbled:
		return modeltest.Reply{Raw: `{"choices":[{"mess`}
	}
	a := w.advise(request)
	reply := modeltest.Say(a.Recommendation)
	// Even a refusal or a cut-off reply carries text that would pass.
	switch a.fault {
	case refused:
		reply.Ending = modeltest.Refusal
	case cutOff:
		reply.Ending = modeltest.Length
	case filtered:
		reply.Ending = modeltest.ContentFilter
	case prose:
		reply.Text = "Certainly! " + reply.Text
	}
	return reply
}

// advise gives one answer for each record, however often it is asked.
func (w *world) advise(request modeltest.Request) advice {
	w.mu.Lock()
	defer w.mu.Unlock()
	question := asking{request.Item, request.EvidenceID}
	if a, ok := w.advised[question]; ok {
		return a
	}
	at, named := w.find(request.EvidenceID)
	if !named || !w.stormy(w.now()) {
		at = ref{w.places[request.Item], w.now()}
	}
	var shown struct{ Snapshot schemas.Snapshot }
	if err := json.Unmarshal([]byte(request.Data), &shown); err != nil {
		panic(err)
	}
	a := advice{Recommendation: request.Recommendation, stock: string(shown.Snapshot.StockUnits)}
	d := w.dice("advice", at.item, at.step)
	if w.stormy(at.step) {
		a.fault = sometimes(d, 3*w.trouble, refused, cutOff, filtered, prose, offContract, otherItem, wantsHold,
			citesOther, citesEarlier, citesNothing, contrary, contrary, adjusted, adjusted, adjusted, adjusted)
	}
	switch a.fault {
	case offContract:
		a.Decision = "order_now"
	case otherItem:
		a.SKU += "-B"
	case wantsHold:
		a.Decision, a.Quantity = schemas.AdviseHold, "0"
	case citesOther:
		a.EvidenceID = ref{(at.item + 1) % w.items, at.step}.id()
	case citesEarlier:
		a.EvidenceID = ref{at.item, max(0, at.step-1)}.id()
	case citesNothing:
		a.EvidenceID = "invented"
	case contrary:
		if a.Decision == schemas.AdvisePrepare {
			a.Decision, a.Quantity = schemas.AdviseNothing, "0"
		} else {
			a.Decision, a.Quantity = schemas.AdvisePrepare, "5"
		}
	case adjusted:
		scaled := product(exact(string(a.Quantity)), oneOf(d, big.NewRat(1, 2), big.NewRat(3, 4), big.NewRat(3, 2), big.NewRat(151, 100), big.NewRat(10, 1)))
		a.Quantity = schemas.Number(scaled.FloatString(4))
	}
	w.advised[question] = a
	return a
}
