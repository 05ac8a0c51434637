package export

import (
	"bufio"
	"io"

	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// Lines writes values as JSON Lines.
func Lines[T any](out io.Writer, values ...T) error {
	buffered := bufio.NewWriter(out)
	encoder := schemas.NewEncoder(buffered)
	for i := range values {
		if err := encoder.Encode(&values[i]); err != nil {
			return err
		}
	}
	return buffered.Flush()
}

// orderLine is a line of a draft or of an order, in JSON.
type orderLine struct {
	schemas.Item
	Name         string             `json:"name,omitempty"`
	SupplierCode string             `json:"supplier_code,omitempty"`
	Decision     schemas.DecisionID `json:"decision"`
	// Quantity is in the stock's own unit, and PurchaseQuantity in PurchaseUnit.
	Quantity         schemas.Number `json:"quantity"`
	PurchaseQuantity schemas.Number `json:"purchase_quantity"`
	PurchaseUnit     string         `json:"purchase_unit,omitempty"`
	worklist.Money
	StockOut schemas.Date `json:"stock_out,omitzero"`
	// Choice marks a line that no decision has accepted.
	Choice   bool           `json:"planners_choice"`
	Transfer worklist.Offer `json:"transfer,omitzero"`
	Take     ledger.Take    `json:"take,omitzero"`
}

func orderLines(lines []worklist.Line) []orderLine {
	all := make([]orderLine, len(lines))
	for i := range lines {
		l := &lines[i]
		all[i] = orderLine{
			Item: l.Item, Name: l.Name, SupplierCode: l.Code, Decision: l.Decision, Quantity: l.Units, StockOut: l.StockOut,
			Money: worklist.Money{Value: l.Value(), Currency: l.Price.Currency}, Choice: l.TopUp || l.Take.Choice, Transfer: l.Transfer, Take: l.Take,
		}
		all[i].PurchaseQuantity, all[i].PurchaseUnit, _ = present.Purchase(l)
	}
	return all
}

// DraftJSON writes a supplier's record, with its lines and top-ups.
func DraftJSON(out io.Writer, d worklist.Draft) error {
	return Lines(out, struct {
		worklist.Supplier
		Held       int            `json:"held"`
		Items      []orderLine    `json:"items"`
		TopUps     []orderLine    `json:"top_ups"`
		StillShort schemas.Number `json:"short_by_after_top_ups"`
	}{d.Supplier, d.Held, orderLines(d.Open), orderLines(d.TopUps), d.StillShort})
}

// OrdersJSON writes a record for each order, with its lines.
func OrdersJSON(out io.Writer, orders []worklist.Order) error {
	type listed struct {
		worklist.Order
		Items []orderLine `json:"items"`
	}
	all := make([]listed, len(orders))
	for i, order := range orders {
		all[i] = listed{order, orderLines(order.Takes)}
	}
	return Lines(out, all...)
}

// ResultJSON writes a record for each item of an action, whether it was changed or refused.
func ResultJSON(out io.Writer, r worklist.Result) error {
	type receipt struct {
		Source schemas.SourceName `json:"source"`
		schemas.Item
		Did     ledger.MarkKind `json:"did,omitempty"`
		Refused string          `json:"refused,omitempty"`
		Remark  string          `json:"remark,omitempty"`
		Action  ledger.ActionID `json:"action,omitzero"`
		Take    ledger.Take     `json:"take,omitzero"`
		*gained
	}
	all := make([]receipt, len(r.Receipts))
	for i, one := range r.Receipts {
		all[i] = receipt{Source: one.Entry.Source, Item: one.Entry.Item, Did: one.Did, Remark: one.Remark, Action: one.Action, Take: one.Take}
		if one.Refusal != nil {
			all[i].Refused = one.Refusal.Error()
		}
		if one.Entry.ID != 0 {
			all[i].gained = &gained{one.Entry.Recommendation(), memberOf(one.Entry)}
		}
	}
	return Lines(out, all...)
}
