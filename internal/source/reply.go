package source

import (
	"encoding/json"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/schemas"
)

// Reading is what a source said about some items. No item appears twice.
type Reading struct {
	Replies      []Reply       `json:"replies,omitempty"`
	Observations []Observation `json:"observations,omitempty"`
}

// Observation is one item's snapshot, or the fault that stands in its place.
type Observation struct {
	schemas.Item
	Snapshot *schemas.Snapshot `json:"snapshot,omitempty"`
	Fault    schemas.Fault     `json:"fault,omitzero"`
	// Transient says that a retry could help, after RetryAfter if the server named a time.
	Transient  bool          `json:"transient,omitempty"`
	RetryAfter time.Duration `json:"retry_after,omitempty"`
	// Replies are those that it was read from.
	Replies []schemas.Digest `json:"replies,omitempty"`
	// Expanded marks an item asked for without a location that the source knows only by location.
	// Those locations are in the same Reading.
	Expanded bool `json:"expanded,omitempty"`
}

// Reply is one tool result, byte for byte, with all that Derive needs to read it again.
type Reply struct {
	Tool    string `json:"tool"`
	Server  string `json:"server"`
	Edition string `json:"edition"`
	// At is the time just before the call.
	At time.Time `json:"at"`
	// Digest is that of Bytes. Two calls may bring the same bytes, so it does not identify a Reply.
	Digest schemas.Digest `json:"digest"`
	// Schemas are the tool's declared outputSchema, if it has one, then our contract.
	Schemas []schemas.SchemaRef `json:"schemas"`
	Mapping Mapping             `json:"mapping"`
	// Bytes is the result member of the response. It is stored beside the rest.
	Bytes []byte `json:"-"`
	// Stored means that the ledger has the bytes by their digest, and they were not read back.
	Stored bool `json:"-"`
	// First is the item of its first row, by which the same page of an earlier run is found.
	First schemas.Item `json:"-"`
}

// Dated is the time of a file's rows, and where it came from.
type Dated struct {
	AsOf time.Time          `json:"as_of"`
	From schemas.TimeOrigin `json:"from"`
}

// Role is what a tool is used for.
type Role string

// The roles, named as in the configuration.
const (
	RoleGet      Role = "get"
	RoleList     Role = "list"
	RoleEvidence Role = "evidence"
)

// mappingVersion is raised when the same reply could give other records. Derive keeps the older
// ways, so that what they stored still verifies. Version 0 passed over unknown fields, and over what
// a result says of errors and further rows; see also asVersion0.
const mappingVersion = 1

// Mapping is how a reply was read at the time, whatever the configuration says now.
type Mapping struct {
	// Version is the mappingVersion at the time.
	Version int `json:"version,omitempty"`
	// Fields is how many policy fields there were, or 0 for those of the first release.
	Fields int         `json:"fields,omitempty"`
	Role   Role        `json:"role"`
	Tool   config.Tool `json:"tool"`
	Question
	// Series is shared by the pages that were read together.
	Series string `json:"series"`
	// Stamp gives the reply's time to rows that have none.
	Stamp bool `json:"stamp,omitempty"`
	// Dated gives them a file's time instead.
	Dated  Dated   `json:"dated,omitzero"`
	Totals *Totals `json:"totals,omitempty"`
	// Unfit names the rows that failed the declared schema.
	Unfit *Unfit `json:"unfit,omitempty"`
	// Unused marks a reply that explains a fault, and from which no record was taken.
	Unused bool `json:"unused,omitempty"`
}

// Question is what one call asks.
type Question struct {
	Items  []schemas.Item  `json:"items,omitempty"`
	Cited  []Citation      `json:"cited,omitempty"`
	Cursor json.RawMessage `json:"cursor,omitempty"`
	Limit  int             `json:"limit,omitempty"`
	// Since is the first day of sales that is wanted.
	Since schemas.Date `json:"since,omitzero"`
}
