package web

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// recentSteps is how many decisions the item's table lists. Its chart has more.
const recentSteps = 12

type itemView struct {
	frame
	X *present.Explanation
	// Lead goes under the verdict.
	Lead   string
	Points []present.Point
	Demand *demandChart
	Stock  *stockChart
	Chart  *chart
	Recent []ledger.Step
	// Typed is false for an item that has lately been ordered only from its forecast.
	Typed bool
	// Link is the address of the item's current decision.
	Link     string
	Retained []retained
	Levels   *levelsForm
	Remedy   *remedy
}

// retained is a record, and the replies that it was read from.
type retained struct {
	Title string
	Text  string
	Read  *schemas.Read
}

// itemLink names an item in the query, where a SKU such as ".." is safe from path cleaning.
func itemLink(source schemas.SourceName, item schemas.Item) string {
	return address("/item", nil, "source", string(source), "sku", string(item.SKU), "location", item.Location)
}

func (s *server) item(w http.ResponseWriter, r *http.Request) error {
	ctx, query := r.Context(), r.URL.Query()
	e, err := s.Worklist.FindOne(ctx, worklist.Name{
		Source: schemas.SourceName(query.Get("source")), SKU: schemas.SKU(query.Get("sku")), Location: new(query.Get("location")),
	})
	if worklist.Refused(err) {
		return refuse(http.StatusNotFound, "There is no such item. Search for it under All items.")
	}
	id := e.Decision
	if err == nil && query.Has("id") {
		id, err = parseID(query.Get("id"))
	}
	if err != nil {
		return err
	}
	x, err := present.Explain(ctx, s.Worklist, e, id, s.Links)
	if err != nil {
		return err
	}
	v := itemView{X: x, Points: x.Argument(s.Zone), Link: itemLink(e.Source, e.Item), Recent: x.History[:min(len(x.History), recentSteps)]}
	v.Lead, v.Chart = reworded(x.Lead(s.Zone)), chartOf(x.History, id, s.Zone)
	v.Typed = slices.ContainsFunc(v.Recent, func(step ledger.Step) bool { return step.ReorderPoint.Given() }) || !x.Decision.FromForecast()
	if x.Course != nil {
		v.Demand, v.Stock = demandChartOf(x.Course), stockChartOf(x.Course)
	}
	if v.Retained, err = retainedOf(x.Decision); err != nil {
		return err
	}
	if v.frame, err = s.frame(r, "", e.String()); err != nil {
		return err
	}
	v.Levels, v.Remedy = s.levelsForm(r, x, v.Notice), s.remedyFor(ctx, e.Source, x.Decision.Reason)
	return s.render(w, http.StatusOK, "item.html", v)
}

func retainedOf(d *schemas.Decision) (all []retained, err error) {
	add := func(title string, record *schemas.Snapshot, read *schemas.Read) {
		var text strings.Builder
		if record != nil {
			encoder := json.NewEncoder(&text)
			encoder.SetEscapeHTML(false)
			encoder.SetIndent("", "  ")
			err = cmp.Or(err, encoder.Encode(record))
		}
		if record != nil || read != nil {
			all = append(all, retained{title, text.String(), read})
		}
	}
	add("The stock record", d.Snapshot, d.Read)
	if answer := d.Recommendation; answer != nil && answer.Author == schemas.ByModel && answer.Reply != "" {
		all = append(all, retained{Title: "The model's reply", Text: answer.Reply})
	}
	if d.Evidence != nil {
		add("The lookup of the cited evidence", d.Evidence.Record, d.Evidence.Read)
	}
	return all, err
}
