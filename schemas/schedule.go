package schemas

import (
	"cmp"
	"time"
)

// Overlap says what a schedule does when its last run is still going.
type Overlap string

// The overlap policies.
const (
	OverlapSkip   Overlap = "skip"
	OverlapBuffer Overlap = "buffer_one"
	OverlapCancel Overlap = "cancel_other"
)

// Schedule sweeps a source at set times.
type Schedule struct {
	Source   SourceName `json:"source"`
	Cron     string     `json:"cron"`
	TimeZone string     `json:"time_zone"`
	Overlap  Overlap    `json:"overlap"`
	CatchUp  Duration   `json:"catch_up"`
	Timeout  Duration   `json:"timeout"`
}

// WithDefaults fills in what a schedule leaves unsaid.
func (s Schedule) WithDefaults() Schedule {
	s.TimeZone = cmp.Or(s.TimeZone, "UTC")
	s.Overlap = cmp.Or(s.Overlap, OverlapSkip)
	s.CatchUp = cmp.Or(s.CatchUp, Duration(10*time.Minute))
	s.Timeout = cmp.Or(s.Timeout, Duration(50*time.Minute))
	return s
}
