package examples

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/replenish/replenish/schemas"
)

// product is how one of the sample's items sells and is supplied.
type product struct {
	sku schemas.SKU
	// daily is its usual sales. They swing by a share over the year, to peak so many days from now,
	// and have grown by a share a year.
	daily, swing float64
	peak         int
	growth       float64
	supplier     supplier
}

// supplier is promised for lead days, and is up to late days behind.
type supplier struct {
	name       string
	lead, late int
}

var (
	roastery = supplier{"Roastery", 4, 0}
	importer = supplier{"Green importer", 21, 9}
	paper    = supplier{"Paper goods", 7, 3}
	grocer   = supplier{"Wholesale grocer", 2, 0}
	parts    = supplier{"Machine parts", 10, 4}
)

var products = []product{
	{"BEAN-ESP-1K", 4, 0.3, 70, 0.15, roastery},
	{"BEAN-DEC-250", 0.8, 0.3, 70, 0, roastery},
	{"BEAN-ETH-250", 2.2, 0.3, 70, 0.3, roastery},
	{"BEAN-COL-250", 1.6, 0.3, 70, -0.2, roastery},
	{"GREEN-BRA-KG", 2.2, 0.3, 60, 0.1, importer},
	{"FILT-CONE-02", 0.7, 0, 0, 0, paper},
	{"FILT-CONE-04", 1.4, 0, 0, -0.1, paper},
	{"FILT-DISC-350", 0.2, 0, 0, 0, paper},
	{"CUP-08-SLV", 2.2, 0.35, 80, 0, paper},
	{"CUP-12-SLV", 3.6, 0.35, 80, 0.1, paper},
	{"LID-80-SLV", 5.5, 0.35, 80, 0.05, paper},
	{"MILK-OAT-1L", 9, 0.2, 70, 0.3, grocer},
	{"SYR-VAN-750", 0.4, 0.4, 70, 0, grocer},
	{"CLEAN-TAB-100", 0.25, 0, 0, 0, parts},
	{"CLEAN-DESC-1L", 0.1, 0, 0, 0, parts},
	{"GASKET-58", 0.15, 0, 0, 0, parts},
	{"TAMP-58", 0.05, 0, 0, 0, parts},
	{"JUG-600", 0.12, 0, 0, 0, parts},
}

const (
	yearDays    = 364
	historyDays = 2 * yearDays
)

// Sales are the shop's till lines for the two years up to yesterday. Only their dates depend on the day.
func Sales(today schemas.Date) []byte {
	random, file := rand.New(rand.NewPCG(1, 1)), []byte("Date,SKU,Quantity\n")
	for day := -historyDays; day < 0; day++ {
		for _, p := range products {
			season := 1 + p.swing*math.Cos(2*math.Pi*float64(day-p.peak)/yearDays)
			mean, units := p.daily*season*math.Pow(1+p.growth, float64(day)/yearDays), 0
			for wait := random.ExpFloat64(); wait < mean; wait += random.ExpFloat64() { // customers come at random
				units++
			}
			if units > 0 {
				file = fmt.Appendf(file, "%s,%s,%d\n", today+schemas.Date(day), p.sku, units)
			}
		}
	}
	return file
}

// Orders are the shop's purchase order lines of the last year, and the one that Stock has on order.
func Orders(today schemas.Date) []byte {
	const every = 28
	random, file, ref := rand.New(rand.NewPCG(2, 2)), []byte("Ref,Supplier,SKU,Quantity,Ordered,Due,Received\n"), 1000
	for ordered := today - yearDays; ordered < today-2*every; ordered += every {
		for _, s := range []supplier{roastery, importer, paper, grocer, parts} {
			due := ordered + schemas.Date(s.lead)
			received := due + schemas.Date(max(0, random.IntN(3*s.late+1)-2*s.late))
			ref++
			for _, p := range products {
				if p.supplier == s {
					file = fmt.Appendf(file, "PO-%d,%s,%s,%g,%s,%s,%s\n", ref, s.name, p.sku, math.Ceil(p.daily*every), ordered, due, received)
				}
			}
		}
	}
	return fmt.Appendf(file, "PO-%d,%s,BEAN-ETH-250,48,%s,%s,\n", ref+1, roastery.name, today-2, today+2)
}
