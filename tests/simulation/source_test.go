package simulation

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/source/sourcetest"
	"github.com/replenish/replenish/schemas"
)

// columns name a record's cells. Those from stock_units to multiple are numbers.
var columns = []string{
	"sku", "location", "trigger", "rounding", "as_of", "evidence_id", "name", "discontinued",
	"stock_units", "on_order", "committed", "reorder_point", "order_up_to", "order_quantity", "minimum_order", "multiple",
}

const firstBare = 7 // the first column that JSON does not quote

func (r record) cells() []string {
	trigger, rounding := "below", "up"
	if r.inclusive {
		trigger = "at_or_below"
	}
	if r.roundDown {
		rounding = "down"
	}
	return []string{
		string(r.item.SKU), r.item.Location, trigger, rounding, r.asOf.Format(time.RFC3339), string(r.id), string(r.id), strconv.FormatBool(r.discontinued),
		r.stock, r.onOrder, r.committed, r.point, r.upTo, r.lot, r.minimum, r.multiple,
	}
}

// gives reports whether the source has a column in a step.
func (w *world) gives(column string, step int) bool {
	switch column {
	case "as_of", "evidence_id":
		return !w.bare()
	case "name":
		return w.byName()
	case "on_order":
		return w.onOrder != notAtAll && w.badDays[step] != noOnOrder
	case "committed":
		return w.badDays[step] != noCommitted
	default:
		return true
	}
}

// rows are what the source gives for a record, after a fault has had its way with the last of them.
func (w *world) rows(at ref, f fault) []record {
	rows := w.parts(at)
	if f == missing || len(rows) == 0 {
		return nil
	}
	r := rows[len(rows)-1]
	altered := &rows[len(rows)-1]
	switch f {
	case invalid:
		altered.stock = `"plenty"`
	case doubled, relisted:
		altered.stock = "999"
		return append(rows, r)
	case inDebt:
		rows[0].stock, altered.stock = fromTenths(tenths(rows[0].stock)+tenths(r.stock)+10), "-1"
	case otherStock:
		altered.stock = "999"
	case toolError:
		altered.stock = "0"
	case otherItem:
		altered.item = schemas.Item{SKU: r.item.SKU + "-B", Location: r.item.Location}
	case otherID:
		altered.id += "-b"
	}
	return rows
}

// read returns an item's rows as they are now, and logs a true record as served.
func (w *world) read(item int) ([]record, fault) {
	at := ref{item, w.now()}
	f := w.record(at).read
	if f == "" {
		w.note(w.served, at)
	}
	return w.rows(at, f), f
}

func (w *world) lookUp(id string) []record {
	at, ok := w.find(schemas.EvidenceID(id))
	if !ok {
		return nil
	}
	f := w.record(at).lookup
	if f == "" {
		w.note(w.lookedUp, at)
	}
	return w.rows(at, f)
}

func (w *world) spell(r record) string {
	var members []string
	for i, cell := range r.cells() {
		switch name := columns[i]; {
		case name == "stock_units" && cell == "":
			members = append(members, `"stock_units":null`)
		case cell == "", !w.gives(name, w.now()):
		case i < firstBare:
			members = append(members, `"`+name+`":`+strconv.Quote(cell))
		default:
			members = append(members, `"`+name+`":`+cell)
		}
	}
	if w.kind == byLive && !w.byName() {
		// With no evidence ID, the line is how the oracle tells which step's record was read.
		members = append(members, fmt.Sprintf(`"line":%d`, w.now()+1))
	}
	return "{" + strings.Join(members, ",") + "}"
}

func (w *world) page(rows []record, next string) sourcetest.Answer {
	spelled := make([]string, len(rows))
	for i, r := range rows {
		spelled[i] = w.spell(r)
	}
	return sourcetest.Result(fmt.Sprintf(`{"content":[],"structuredContent":{"items":[%s],"next_cursor":%q}}`, strings.Join(spelled, ","), next))
}

// one answers a call about one record, or fails it.
func (w *world) one(rows []record, f fault) sourcetest.Answer {
	if len(rows) == 0 {
		return sourcetest.ToolError("no such record")
	}
	switch text := w.spell(rows[0]); f {
	case overloaded, brokenOff:
		return sourcetest.Status(http.StatusServiceUnavailable)
	case throttled:
		return sourcetest.Status(http.StatusTooManyRequests, "Retry-After", "1")
	case forbidden:
		return sourcetest.Status(http.StatusForbidden)
	case hungUp:
		panic(http.ErrAbortHandler)
	case garbled:
		return sourcetest.Answer{Body: `{"jsonrpc":"2.0","result":{"structuredContent":` + text[:len(text)/2]}
	case rpcError:
		return sourcetest.RPCError(-32603, "the database is locked")
	case toolError:
		return sourcetest.Result(`{"content":[],"isError":true,"structuredContent":` + text + `}`)
	case textOnly:
		return sourcetest.Text(text)
	default:
		return sourcetest.Structured(text)
	}
}

// matching returns the items that a request means: with no location, all of the SKU's.
func (w *world) matching(item schemas.Item) (places []int) {
	if place, ok := w.places[item]; ok {
		return []int{place}
	}
	for place, known := range w.catalogue {
		if item.Location == "" && known.SKU == item.SKU {
			places = append(places, place)
		}
	}
	return places
}

type arguments struct {
	schemas.Item
	Items       []schemas.Item
	EvidenceID  string   `json:"evidence_id"`
	EvidenceIDs []string `json:"evidence_ids"`
	Cursor      string
}

func (w *world) get(args arguments) sourcetest.Answer {
	var rows []record
	for _, item := range append(args.Items, args.Item) {
		for _, place := range w.matching(item) {
			found, f := w.read(place)
			if w.single() {
				return w.one(found, f)
			}
			rows = append(rows, found...)
		}
	}
	if w.single() {
		return w.one(nil, "")
	}
	return w.page(rows, "")
}

func (w *world) list(args arguments) sourcetest.Answer {
	first, _ := strconv.Atoi(args.Cursor) // No cursor is the start.
	end, next := min(w.items, first+w.pageSize()), ""
	if end < w.items {
		next = strconv.Itoa(end)
	}
	return w.page(w.stretch(first, end), next)
}

// stretch is the listing from one item up to another.
func (w *world) stretch(first, end int) (rows []record) {
	for place := first; place < end; place++ {
		found, f := w.read(place)
		if f == relisted && found != nil {
			found = found[:len(found)-1]
		}
		rows = append(rows, found...)
	}
	for place := 0; end == w.items && place < end; place++ {
		if at := (ref{place, w.now()}); w.record(at).read == relisted {
			found := w.rows(at, relisted)
			rows = append(rows, found[max(0, len(found)-1):]...)
		}
	}
	return rows
}

func (w *world) pageSize() int { return max(5, w.items/8) }

func (w *world) evidence(args arguments) sourcetest.Answer {
	if w.single() {
		return w.one(w.lookUp(args.EvidenceID), "")
	}
	var rows []record
	for _, id := range slices.Compact(slices.Sorted(slices.Values(args.EvidenceIDs))) {
		rows = append(rows, w.lookUp(id)...)
	}
	return w.page(rows, "")
}

func (w *world) server() *sourcetest.Server {
	tool := func(answer func(arguments) sourcetest.Answer) sourcetest.Tool {
		return sourcetest.Tool{Answer: func(call sourcetest.Call) sourcetest.Answer {
			var params struct{ Arguments arguments }
			if err := json.Unmarshal(call.Params, &params); err != nil {
				return sourcetest.RPCError(-32602, err.Error())
			}
			outage := w.weather[w.now()].source
			if call.Tool == "evidence" {
				outage = w.weather[w.now()].lookup
			}
			if outage != "" && (outage != brokenOff || params.Arguments.Cursor != "") {
				return w.one([]record{{item: w.catalogue[0], asOf: w.counted(w.now()), id: ref{0, w.now()}.id(), values: values{stock: "0"}}}, outage)
			}
			return answer(params.Arguments)
		}}
	}
	return &sourcetest.Server{Tools: map[string]sourcetest.Tool{"get": tool(w.get), "list": tool(w.list), "evidence": tool(w.evidence)}}
}

// export writes this step's stock file.
func (w *world) export(path string) error {
	step := w.now()
	if w.badDays[step] == oldCopy {
		return w.save(path, "", w.shop.exports[w.sweptBefore(w.sweptBefore(step))])
	}
	given := func(cells []string) (kept []string) {
		for i, cell := range cells {
			if w.gives(columns[i], step) {
				kept = append(kept, cell)
			}
		}
		return kept
	}
	lines := [][]string{given(columns)}
	if w.weather[step].source == "" {
		for _, r := range w.stretch(0, w.items) {
			lines = append(lines, given(r.cells()))
		}
	}
	if w.kind == bySaved {
		w.shop.exports[step] = lines
	}
	return w.save(path, w.weather[step].source, lines)
}

// save writes a file as of this step, unless it is to be missing or garbled.
func (w *world) save(path string, f fault, lines [][]string) error {
	var text bytes.Buffer
	switch f {
	case missing:
		return os.RemoveAll(path)
	case garbled:
		text.WriteString("<html>Your session has expired</html>\n")
	default:
		if err := csv.NewWriter(&text).WriteAll(lines); err != nil {
			return err
		}
	}
	if err := os.WriteFile(path, text.Bytes(), 0o600); err != nil {
		return err
	}
	return os.Chtimes(path, w.counted(w.now()), w.counted(w.now()))
}
