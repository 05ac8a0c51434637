package web

import (
	"net/http"
	"net/url"
	"slices"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/server/exchange"
)

// filterParameters are those that filterOf reads.
var filterParameters = exchange.FilterParameters

// A download's view parameter names the lists that no filter can.
const viewParameter, suppliersView, overstockView = "view", "suppliers", "overstock"

func filterOf(query url.Values) (ledger.Filter, error) {
	f, err := exchange.Filter(query)
	if err != nil {
		return f, refuse(http.StatusBadRequest, "%v", err)
	}
	f.Pressing, f.Overstock = f.Urgent, query.Get(viewParameter) == overstockView
	return f, nil
}

// address builds a link from a query and pairs of names and values. An empty value removes its name.
func address(path string, query url.Values, pairs ...string) string {
	kept := url.Values{}
	for name := range query {
		kept.Set(name, query.Get(name))
	}
	for pair := range slices.Chunk(pairs, 2) {
		kept.Set(pair[0], pair[1])
	}
	for name := range kept {
		if kept.Get(name) == "" {
			kept.Del(name)
		}
	}
	return (&url.URL{Path: path, RawQuery: kept.Encode()}).String()
}
