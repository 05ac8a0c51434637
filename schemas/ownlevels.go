package schemas

import "time"

// OwnLevels are the levels that a planner can set for one item, over whatever its files say.
type OwnLevels struct {
	ReorderPoint  Number `json:"reorder_point,omitempty"`
	OrderUpTo     Number `json:"order_up_to,omitempty"`
	OrderQuantity Number `json:"order_quantity,omitempty"`
	LeadTimeDays  Number `json:"lead_time_days,omitempty"`
	ServiceLevel  Number `json:"service_level,omitempty"`
}

// Levels returns them as a layer.
func (o OwnLevels) Levels() Levels {
	return Levels{ReorderPoint: o.ReorderPoint, OrderUpTo: o.OrderUpTo, OrderQuantity: o.OrderQuantity, LeadTimeDays: o.LeadTimeDays, ServiceLevel: o.ServiceLevel}
}

// Own returns those of the levels that a planner can set.
func (l *Levels) Own() OwnLevels {
	return OwnLevels{l.ReorderPoint, l.OrderUpTo, l.OrderQuantity, l.LeadTimeDays, l.ServiceLevel}
}

// LevelChange is a planner's change to an item's levels, as a decision used it.
type LevelChange struct {
	Set OwnLevels `json:"set"`
	// Over is what the item would have had without it.
	Over OwnLevels `json:"over"`
	Who  string    `json:"who"`
	Why  string    `json:"why"`
	At   time.Time `json:"at"`
}

// Made reports whether there is a change.
func (c *LevelChange) Made() bool { return c.Set != OwnLevels{} }
