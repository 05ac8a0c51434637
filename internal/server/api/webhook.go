package api

import (
	"net/http"
	"slices"

	"github.com/replenish/replenish/internal/server/exchange"
	"github.com/replenish/replenish/schemas"
)

const maxSignalItems = 10_000

func (s *server) stockChanged(w http.ResponseWriter, r *http.Request) error {
	source := schemas.SourceName(r.PathValue("source"))
	if _, err := s.Worklist.Ledger.Settings(r.Context(), source); err != nil {
		return err
	}
	var signal schemas.FreshSnapshot
	if err := readBody(w, r, &signal, `{"items": [{"sku": "...", "location": "..."}]}`); err != nil {
		return err
	}
	switch i := slices.IndexFunc(signal.Items, func(item schemas.Item) bool { return !item.Valid() }); {
	case len(signal.Items) > maxSignalItems:
		return exchange.Refuse(schemas.RefusedTooLarge, "A request names at most %s; send several.", schemas.Count(maxSignalItems, "item"))
	case i >= 0:
		return invalid("items[%d] needs a sku. A sku or a location has at most %d characters, and no NUL.", i, schemas.MaxKeyLength)
	case len(signal.Items) == 0:
		signal.Items = nil
	}

	if err := s.notify.Send(r.Context(), s.Log, source, signal.Items); err != nil {
		w.Header().Set("Retry-After", "5")
		return err
	}
	answer(w, http.StatusAccepted, struct {
		Source schemas.SourceName `json:"source"`
		Items  int                `json:"items"`
	}{source, len(signal.Items)})
	return nil
}
