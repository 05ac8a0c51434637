package schemas

import (
	"strconv"
	"strings"
	"time"
)

// Input is something that a source depends on, and that can fail by itself.
type Input string

// The inputs, besides those of SalesInput and ScheduleInput. A listing is apart from the stock only when
// it fails while single items can be read. RunInput is the last run, when no other input is to blame for it.
const (
	StockInput     Input = "stock"
	ListingInput   Input = "listing"
	PolicyInput    Input = "policy"
	SuppliersInput Input = "suppliers"
	OrdersInput    Input = "orders"
	WatchInput     Input = "watch"
	RunInput       Input = "run"
)

// SalesInput is a sales channel, which may have no name.
func SalesInput(channel string) Input { return Input(strings.TrimSuffix("sales/"+channel, "/")) }

// ScheduleInput is a source's nth schedule, from 1.
func ScheduleInput(n int) Input { return Input("schedule" + ordinal(n)) }

// SchedulePrefix begins the IDs of the Temporal Schedules that replenish owns.
const SchedulePrefix = "replenish/"

// ScheduleID names a source's nth schedule, from 1, in Temporal.
func ScheduleID(source SourceName, n int) string { return SchedulePrefix + string(source) + ordinal(n) }

func ordinal(n int) string {
	if n == 1 {
		return ""
	}
	return "/" + strconv.Itoa(n)
}

// Trouble is something that is wrong with a source now.
type Trouble struct {
	Input Input     `json:"input"`
	Since time.Time `json:"since"`
	// Problem and Remedy are sentences for a person.
	Problem string `json:"problem"`
	Remedy  string `json:"remedy"`
}

// Overran is the problem of a run that has TimedOut.
func Overran(timeout time.Duration) string {
	if timeout == 0 {
		return "It ran past its timeout."
	}
	return "It ran past its timeout of " + Duration(timeout).String() + "."
}
