package schemas

import "time"

// Orders is what the purchase orders say of one item.
type Orders struct {
	Lines []Line `json:"lines,omitempty"`
	// AsOf is when the file was saved, or the tool was read.
	AsOf time.Time `json:"as_of,omitzero"`
	// Summed means that the source gave no on_order, so the snapshot's is the sum of the lines.
	Summed bool `json:"summed,omitempty"`
	// Problem is set when the item's lines cannot be relied on.
	Problem string `json:"problem,omitempty"`
}

// FitID names one fit of a source's forecasts.
type FitID int64

// Demand is what the sales history says of one item.
type Demand struct {
	Fit FitID `json:"fit,omitempty"`
	// Forecast is nil for an item that the history does not have. Period and Until are then the history's own.
	Forecast *Forecast `json:"forecast,omitempty"`
	Period   Period    `json:"period,omitempty"`
	Until    Date      `json:"until,omitzero"`
	// Problem is set when the item's rows cannot be relied on.
	Problem string `json:"problem,omitempty"`
}

// Sold reports whether the item has ever been seen to sell.
func (d *Demand) Sold() bool { return d.Forecast != nil && d.Forecast.Peak > 0 }

// Timing places an item's plan in the calendar.
type Timing struct {
	// Day is the plan's first: the snapshot's, in the source's time zone.
	Day Date `json:"day"`
	// LeadDays is not supplied when nothing gives a lead time. Learned means that closed lines gave it.
	LeadDays Number `json:"lead_days,omitempty"`
	Learned  bool   `json:"learned,omitempty"`
	// Stated is the lead time that was given, where closed lines have lengthened it.
	Stated Number `json:"stated_lead_days,omitempty"`
	Supply Supply `json:"supply,omitzero"`
}

// Projection is what follows from an item's stock, forecast and lines. Its expected figures are rounded.
type Projection struct {
	// Need is what an order placed today must bring, before any minimum, multiple or lot.
	Need         Number `json:"need"`
	ServiceLevel Number `json:"service_level"`
	// Weekly is the demand expected in a week, until the next order could arrive.
	Weekly Number `json:"weekly"`
	// Arrival is when an order placed today usually comes, and LeftThen the stock expected on that day.
	Arrival  Date   `json:"arrival"`
	LeftThen Number `json:"left_then"`
	// ReviewDemand is the demand expected from Arrival until the next order's.
	ReviewDemand Number `json:"review_demand"`
	// StockOut is the first day on which stock is expected to run out with no order, if within a year.
	StockOut Date `json:"stock_out,omitzero"`
	// TooLate is a line that would leave nothing to order if it came by Arrival.
	TooLate Line `json:"too_late,omitzero"`
}

// Urgent reports whether stock runs out before an order could arrive.
func (p *Projection) Urgent() bool { return p.StockOut.Given() && p.StockOut < p.Arrival }

// Given returns the snapshot as the source gave it, before any lines were summed into it.
func (f *Facts) Given() *Snapshot {
	if f.Snapshot == nil || f.Orders == nil || !f.Orders.Summed {
		return f.Snapshot
	}
	given := *f.Snapshot
	given.OnOrder = ""
	return &given
}

// FromForecast reports whether the item's order is worked out from its forecast. One that has never
// sold keeps any typed level.
func (f *Facts) FromForecast() bool {
	return f.Demand != nil && f.Policy.FromForecast() && (f.Demand.Sold() || f.Demand.Problem != "" || !f.Policy.ReorderPoint.Given())
}
