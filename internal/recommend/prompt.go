package recommend

import (
	_ "embed" // for the instructions
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/policy"
	"github.com/replenish/replenish/schemas"
)

// instructions are the same for every item, so a server can cache them and no outside text can
// pass for them. They describe the reply because some servers never show the model the schema.
//
//go:embed prompt.txt
var instructions string

var promptDigest = schemas.DigestOf(append([]byte(instructions), schemas.Generation.Text...))

// brief is all that a model is told about an item.
type brief struct {
	Snapshot stock          `json:"snapshot"`
	Policy   schemas.Levels `json:"policy"`
	Note     string         `json:"note,omitempty"`
	Lines    []schemas.Line `json:"open_order_lines,omitempty"`
	Forecast *outlook       `json:"forecast,omitempty"`
	Baseline baseline       `json:"baseline"`
}

// linesShown bounds the order lines in a brief.
const linesShown = 20

// outlook explains itself, so that the instructions, and the answers stored under them, stay as they are
// for items that have no forecast.
type outlook struct {
	Guide string `json:"guide"`
	schemas.Projection
}

const forecastGuide = "The reorder point comes from a forecast. The item sells about `weekly` a week. An order placed today comes on `arrival`, " +
	"when about `left_then` will be left, and must bring `need` to last until the next one, with the chance `service_level`."

// stock leaves out the snapshot's own levels and note, which the policy may have overridden.
type stock struct {
	schemas.Item
	EvidenceID schemas.EvidenceID `json:"evidence_id"`
	AsOf       time.Time          `json:"as_of"`
	Name       string             `json:"name,omitempty"`
	StockUnits schemas.Number     `json:"stock_units,omitempty"`
	OnOrder    schemas.Number     `json:"on_order,omitempty"`
	Committed  schemas.Number     `json:"committed,omitempty"`
}

type baseline struct {
	Position schemas.Number `json:"position"`
	Decision schemas.Advice `json:"decision"`
	Quantity schemas.Number `json:"quantity"`
	BandLow  schemas.Number `json:"band_low,omitempty"`
	BandHigh schemas.Number `json:"band_high,omitempty"`
	Step     schemas.Number `json:"step,omitempty"`
}

func briefOf(f *schemas.Facts) brief {
	s := f.Snapshot
	position, levels := policy.Reckon(f)
	quantity := policy.Plan(position, levels).Quantity
	proposed := baseline{Position: schemas.NumberOf(position), Decision: schemas.AdviseNothing, Quantity: "0"}
	if quantity.IsPositive() {
		low, high := policy.Band(quantity, f.Policy.QuantityBand)
		proposed.Decision, proposed.Quantity = schemas.AdvisePrepare, schemas.NumberOf(quantity)
		proposed.BandLow, proposed.BandHigh = schemas.NumberOf(low), schemas.NumberOf(high)
		if step := policy.Step(f.Policy.Levels); step.IsPositive() {
			proposed.Step = schemas.NumberOf(step)
		}
	}
	b := brief{
		Snapshot: stock{
			Item: s.Item, EvidenceID: s.EvidenceID, AsOf: s.AsOf.UTC(), Name: s.Name,
			StockUnits: s.StockUnits, OnOrder: s.OnOrder, Committed: s.Committed,
		},
		Policy:   f.Policy.InForce(),
		Note:     f.Note(),
		Baseline: proposed,
	}
	if f.Orders != nil {
		b.Lines = f.Orders.Lines[:min(len(f.Orders.Lines), linesShown)]
	}
	if f.FromForecast() {
		b.Forecast, b.Policy.ReorderPoint, b.Policy.OrderUpTo = &outlook{forecastGuide, *f.Projection}, levels.ReorderPoint, ""
	}
	return b
}

// text writes the brief without HTML escapes, so that a SKU such as A&B reads as it is to be copied.
func (b brief) text() string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(b); err != nil {
		panic(err) // Its numbers and its time were validated when they were read.
	}
	return strings.TrimSpace(text.String())
}

// Question identifies what would be asked about facts that are gate.Plannable, leaving out the
// snapshot's time, evidence ID and line. Equal questions may share an answer.
func Question(cfg config.Model, f *schemas.Facts) schemas.Digest {
	b := briefOf(f)
	b.Snapshot.EvidenceID, b.Snapshot.AsOf = "", time.Time{}
	return schemas.DigestOf(fmt.Appendf(nil, "%q", []string{
		cfg.Name, cfg.WithDefaults().BaseURL, string(promptDigest),
		f.Snapshot.Values(), string(f.Policy.QuantityBand), b.text(),
	}))
}
