package config

import (
	"cmp"
	"maps"
	"regexp"

	"github.com/replenish/replenish/schemas"
)

// Channel names one stream of sales, which has its own history. The empty Channel is the usual one.
type Channel string

var channelName = regexp.MustCompile(`^[\pL\pN_.-]{1,50}$`)

// Valid reports whether a user may give a channel this name.
func (c Channel) Valid() bool { return channelName.MatchString(string(c)) }

// Input is where sales or purchase orders come from: a file, or a tool of the source's server. Sales
// with neither were uploaded, and only their history is kept.
type Input struct {
	File string `json:"file,omitempty"`
	Tool
	FileFormat
}

// IsTool reports whether the input is read over MCP.
func (in Input) IsTool() bool { return in.Tool.Tool != "" }

// InputFlags are what the user said on the command line about sales and purchase orders.
type InputFlags struct {
	// Demand and Orders are files, or NoValue. NoValue for the usual channel drops every channel.
	Demand        map[Channel]string `json:"demand,omitempty"`
	Orders        string             `json:"orders,omitempty"`
	DemandColumns Columns            `json:"demand_columns,omitempty"`
	OrdersColumns Columns            `json:"orders_columns,omitempty"`
	// Fallback is how such a file is written, if it does not show that itself.
	Fallback     FileFormat `json:"fallback,omitzero"`
	DemandMemory Memory     `json:"demand_memory,omitzero"`
	OrdersMemory Memory     `json:"orders_memory,omitzero"`
}

func (f InputFlags) over(earlier InputFlags) InputFlags {
	channels := map[Channel]string{}
	if f.Demand[""] != NoValue {
		maps.Copy(channels, earlier.Demand)
	}
	maps.Copy(channels, f.Demand)
	f.Demand, f.Orders = channels, cmp.Or(f.Orders, earlier.Orders)
	if len(channels) == 0 {
		f.Demand = nil
	}
	f = f.withAnswers(earlier)
	if f.Fallback.Decimal == "" {
		f.DemandMemory.DecimalFor, f.OrdersMemory.DecimalFor = earlier.DemandMemory.DecimalFor, earlier.OrdersMemory.DecimalFor
	}
	if f.Fallback.DateOrder == "" {
		f.DemandMemory.DateOrderFor, f.OrdersMemory.DateOrderFor = earlier.DemandMemory.DateOrderFor, earlier.OrdersMemory.DateOrderFor
	}
	f.Fallback = f.Fallback.Over(earlier.Fallback)
	f.Fallback.Columns = nil
	return f
}

func (f InputFlags) withAnswers(earlier InputFlags) InputFlags {
	if len(earlier.DemandColumns)+len(earlier.OrdersColumns) > 0 {
		f.DemandColumns, f.DemandMemory.Columns = f.DemandColumns.recall(earlier.DemandColumns)
		f.OrdersColumns, f.OrdersMemory.Columns = f.OrdersColumns.recall(earlier.OrdersColumns)
	}
	return f
}

// TieInputs records that the flags have served for sales and orders of these shapes.
func (f InputFlags) TieInputs(shapes ...schemas.Digest) InputFlags {
	for memory, columns := range map[*Memory]Columns{&f.DemandMemory: f.DemandColumns, &f.OrdersMemory: f.OrdersColumns} {
		if memory.DecimalFor == nil && f.Fallback.Decimal != "" {
			memory.DecimalFor = shapes
		}
		if memory.DateOrderFor == nil && f.Fallback.DateOrder != "" {
			memory.DateOrderFor = shapes
		}
		memory.Columns = columns.fieldsBut(nil)
	}
	return f
}

// resolve lays the flags over a source's configured inputs.
func (f InputFlags) resolve(source Source) (demand map[Channel]Input, orders *Input) {
	demand = maps.Clone(source.Channels)
	if demand == nil || f.Demand[""] == NoValue {
		demand = map[Channel]Input{}
	}
	if source.Demand != nil {
		demand[""] = *source.Demand
	}
	for channel, file := range f.Demand {
		if demand[channel] = (Input{File: file, FileFormat: demand[channel].FileFormat}); file == NoValue {
			delete(demand, channel)
		}
	}
	for channel, in := range demand {
		in.Columns = f.DemandColumns.Over(in.Columns)
		demand[channel] = in
	}
	if source.Orders != nil || f.Orders != "" {
		orders = new(*cmp.Or(source.Orders, &Input{}))
		if f.Orders != "" {
			orders.File, orders.Tool = f.Orders, Tool{}
		}
		orders.Columns = f.OrdersColumns.Over(orders.Columns)
	}
	if f.Orders == NoValue {
		orders = nil
	}
	if len(demand) == 0 {
		demand = nil
	}
	return demand, orders
}

// inputs returns a source's configured inputs, by their keys.
func (s Source) inputs() map[string]*Input {
	all := map[string]*Input{"demand": s.Demand, "orders": s.Orders}
	for channel, in := range s.Channels {
		all["channels."+string(channel)] = &in
	}
	maps.DeleteFunc(all, func(_ string, in *Input) bool { return in == nil })
	return all
}

func (k *checker) inputs(path string, s Source) {
	for key, in := range s.inputs() {
		key = path + "." + key
		k.require((in.File != "") != in.IsTool(), key, "give exactly one of file and tool")
		k.require(!in.IsTool() || s.File == "", key, "a source that is a file has no tools; give a file here too")
		k.noError(key+".text", OneOf(in.Text, TextJSON, TextBlocks))
		k.noError(key, in.Check())
	}
}
