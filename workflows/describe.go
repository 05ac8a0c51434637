package workflows

import (
	"fmt"
	"strings"
	"time"

	"github.com/replenish/replenish/schemas"
)

// This file words what Temporal UI shows. The UI renders it as Markdown.

// literal puts outside text in a code span, inside which Markdown makes no links, images or tags.
func literal(text string, limit int) string {
	return "`" + strings.NewReplacer("`", "'", "|", "¦").Replace(schemas.Printable(schemas.Clip(text, limit))) + "`"
}

// describe gives the one item by name, or how many there are. A summary may have 400 bytes.
func describe(items []schemas.Item) string {
	if len(items) == 1 {
		return literal(items[0].String(), 40)
	}
	return schemas.Count(len(items), "item")
}

func sliceSummary(slice schemas.Slice) string {
	if slice.Only != nil {
		return literal(slice.Only.String(), 40)
	}
	if slice.Of == schemas.OfUnread {
		return schemas.Count(slice.Count, "item") + " that the source no longer gave"
	}
	return schemas.Count(slice.Count, "item") + " of the " + string(slice.Of)
}

func fetchSummary(batch schemas.Batch) string {
	switch {
	case batch.Slice != nil:
		return "Read " + sliceSummary(*batch.Slice)
	case batch.HeldBy != "":
		return "Read the held stock again, on a " + string(batch.Occasion)
	default:
		return "Read " + describe(batch.Items) + " on a signal"
	}
}

func generateSummary(f schemas.Fetched) string {
	by := "By rule"
	if f.UsesModel {
		by = "By rule and model"
	}
	if f.Items == 1 && len(f.First) == 1 && f.First[0].Snapshot != nil && f.First[0].Snapshot.StockUnits.Given() {
		s := f.First[0].Snapshot
		return fmt.Sprintf("%s, from %s on hand as of %s", by, s.StockUnits, clock(s.AsOf))
	}
	return by + ", for " + schemas.Count(f.Items, "item")
}

func validateSummary(g schemas.Generated) string {
	return "Check " + schemas.Count(g.ByRules+g.Model.Calls+g.Model.Reused, "answer") + " against the contract"
}

func resolveSummary(v schemas.Validated) string {
	if v.Valid == 1 && len(v.First) == 1 {
		return "Look up " + literal(string(v.First[0].Recommendation.EvidenceID), 40)
	}
	return "Look up " + schemas.Count(v.Valid, "citation")
}

func decideSummary(f schemas.Fetched) string {
	return "Check item, age, rule and quantity for " + schemas.Count(f.Items, "item")
}

// timerSummary puts the largest cause of a hold on the timeline, where the wait is.
func timerSummary(h schemas.Holding, wait time.Duration) string {
	summary := "Held"
	if len(h.Reasons) > 0 {
		summary += " as `" + string(h.Reasons[0].Reason) + "`"
	}
	return summary + ": read again in " + schemas.Spoken(wait) + ", or on a signal"
}

func planSummary(at schemas.Bookmark) string {
	switch at.Reading {
	case schemas.OfListing:
		if at.Listed {
			return "Cut the listing into batches"
		}
		return "Read the next page of the listing"
	case schemas.OfUnread:
		return "Find the items that the source no longer gave"
	default:
		return "Cut the " + string(at.Reading) + " into batches"
	}
}

func clock(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 MST") }

func holdingDetails(h schemas.Holding, nextCheck time.Time) string {
	if h.Count == 0 {
		return "Nothing is held here."
	}
	lines := []string{fmt.Sprintf("**Holding %s.** The stock is read again on a `%s` signal, or at %s.", schemas.Count(h.Count, "item"), schemas.FreshSnapshotSignal, clock(nextCheck))}
	var details []string // which cause each is of is known only when there is one
	for i := 0; i < len(h.First) && len(h.Reasons) == 1; i++ {
		details = append(details, h.First[i].Detail)
	}
	for _, cause := range h.Reasons {
		meaning := cause.Reason.Meaning()
		lines = append(lines, fmt.Sprintf("**%s** (`%s`): %s, since %s. Released by: %s",
			meaning.Title, cause.Reason, schemas.Count(cause.Count, "item"), clock(cause.Oldest), cause.Reason.Release(details...)))
	}
	var items []string
	for _, held := range h.First {
		items = append(items, "- "+literal(held.Item, 80)+": "+literal(held.Detail, 300))
	}
	if more := h.Count - len(h.First); more > 0 {
		var skus []string
		for _, sku := range h.SKUs {
			skus = append(skus, literal(string(sku), 80))
		}
		if items = append(items, "- and "+schemas.Grouped(more)+" more"); len(skus) > 0 {
			items = append(items, "", "`"+HeldKey.GetName()+"` finds it by "+strings.Join(skus, ", ")+".")
		}
	}
	return strings.Join(append(lines, strings.Join(items, "\n")), "\n\n")
}

func sweepDetails(r schemas.SweepResult) string {
	return fmt.Sprintf("Run %d: %d to order, %d held, %d with enough stock, %d excluded.", r.Bookmark.Run,
		r.Decisions.Of(schemas.Accept), r.Decisions.Of(schemas.Hold), r.Decisions.Of(schemas.NoReplenishment), r.Decisions.Of(schemas.Excluded))
}

func intakeDetails(source schemas.SourceName) string {
	return fmt.Sprintf("Takes `%s` signals for %s. Send `{\"items\": [{\"sku\": \"...\"}]}`, or no payload for every held item.", schemas.FreshSnapshotSignal, literal(string(source), 60))
}
