// Package config reads replenish.yaml, and resolves it and a command's flags into the settings of
// one source.
package config

import (
	"time"

	"github.com/replenish/replenish/schemas"
)

// Config is replenish.yaml, with defaults filled in and paths made absolute.
type Config struct {
	Sources map[schemas.SourceName]Source `json:"sources"`
	Policy  Policy                        `json:"policy"`
	// Suppliers is a file of each supplier's terms.
	Suppliers string             `json:"suppliers"`
	Model     *Model             `json:"model"`
	Schedules []schemas.Schedule `json:"schedules"`
	Alerts    *Alerts            `json:"alerts"`
	MCP       MCP                `json:"mcp"`
	Retention Retention          `json:"retention"`
	// Ledger is a PostgreSQL URL, or empty for SQLite in the data folder.
	Ledger   string           `json:"ledger"`
	RetryFor schemas.Duration `json:"retry_for"`
	// MaxAge and ClockSkew apply to sources that do not set their own.
	MaxAge    schemas.Duration `json:"max_age"`
	ClockSkew schemas.Duration `json:"clock_skew"`
	// TaskQueue must be the same for every process that shares the ledger.
	TaskQueue string `json:"task_queue"`
	// TemporalUI is the address of an external cluster's UI, for links.
	TemporalUI string `json:"temporal_ui"`

	// Path is the file that was read, or empty when there is none.
	Path string `json:"-"`
}

// Source says how to read one inventory system or export.
type Source struct {
	// One of URL, Command and File is set.
	URL     string   `json:"url,omitempty"`
	Command []string `json:"command,omitempty"`
	File    string   `json:"file,omitempty"`

	// TokenEnv names the variable that holds a bearer token. Env names those a command is given.
	TokenEnv string   `json:"token_env,omitempty"`
	Env      []string `json:"env,omitempty"`
	// Headers go with every request to a URL. HeadersEnv gives, for each secret one, the variable that holds it.
	Headers    map[string]string `json:"headers,omitempty"`
	HeadersEnv map[string]string `json:"headers_env,omitempty"`
	OAuth      *OAuth            `json:"oauth,omitempty"`
	// Edition pins the MCP edition.
	Edition string `json:"edition,omitempty"`
	// Concurrency bounds the calls in flight, and Timeout each call.
	Concurrency int              `json:"concurrency,omitempty"`
	Timeout     schemas.Duration `json:"timeout,omitempty"`

	Items    []schemas.Item `json:"items,omitempty"`
	Get      *Tool          `json:"get,omitempty"`
	List     *Tool          `json:"list,omitempty"`
	Evidence *Tool          `json:"evidence,omitempty"`
	// Demand is the sales, Channels any further streams of them, and Orders the purchase orders.
	Demand   *Input            `json:"demand,omitempty"`
	Channels map[Channel]Input `json:"channels,omitempty"`
	Orders   *Input            `json:"orders,omitempty"`
	// Watch is an MCP resource whose updates mean new stock.
	Watch string `json:"watch,omitempty"`

	// AsOf is AsOfRead for a live system, and AsOfSaved or an RFC 3339 time for a file.
	AsOf      string           `json:"as_of,omitempty"`
	MaxAge    schemas.Duration `json:"max_age,omitempty"`
	ClockSkew schemas.Duration `json:"clock_skew,omitempty"`
	// Partial leaves items alone when a listing or a file omits them.
	Partial   bool `json:"partial,omitempty"`
	BatchSize int  `json:"batch_size,omitempty"`

	FileFormat

	// Dir is the folder that a command runs in: the configuration's own.
	Dir string `json:"-"`
}

// The words that as_of and --as-of take.
const (
	AsOfRead  = "read"
	AsOfSaved = "saved"
	AsOfNow   = "now"
)

// FileFormat settles what a file cannot say for itself.
type FileFormat struct {
	Columns  Columns `json:"columns,omitempty"`
	Encoding string  `json:"encoding,omitempty"`
	Decimal  string  `json:"decimal,omitempty"`
	TimeZone string  `json:"time_zone,omitempty"`
	// DateOrder is dmy or mdy, for dates such as 01/02/2026.
	DateOrder string `json:"date_order,omitempty"`
	// Sheet picks one sheet of a workbook.
	Sheet string `json:"sheet,omitempty"`
}

// Tool is one MCP tool and the jq expressions that adapt it.
type Tool struct {
	Tool string `json:"tool,omitempty"`
	// Args builds the arguments, Rows yields the records, and Next gives a listing's next cursor.
	Args string `json:"args,omitempty"`
	Rows string `json:"rows,omitempty"`
	Next string `json:"next,omitempty"`
	// Error yields a message when a result that is not marked as an error is one.
	Error string `json:"error,omitempty"`
	// Truncated is true when a result may have been cut short.
	Truncated string `json:"truncated,omitempty"`
	// Text opts in to reading JSON from text content.
	Text TextMode `json:"text,omitempty"`
	// Batch is how many items or evidence IDs one call takes. Zero means one, unbatched.
	Batch int `json:"batch,omitempty"`
}

// TextMode says how a tool with no structured result is read.
type TextMode string

// The text modes.
const (
	TextJSON   TextMode = "json"   // one block holding one JSON value
	TextBlocks TextMode = "blocks" // a block per row, read as an array
)

// Scope says whether a reorder point belongs to each location or to their sum.
type Scope string

// The scopes.
const (
	ScopeLocation Scope = "location"
	ScopeTotal    Scope = "total"
)

// Policy holds the default levels and names the file that overrides them.
type Policy struct {
	schemas.Levels
	NegativeStock schemas.NegativeRule `json:"negative_stock,omitempty"`
	File          string               `json:"file,omitempty"`
	Scope         Scope                `json:"scope,omitempty"`
	// Columns are the policy file's.
	Columns Columns `json:"columns,omitempty"`
}

// API is one of OpenAI's two request shapes.
type API string

// The APIs.
const (
	Chat      API = "chat"
	Responses API = "responses"
	// Host is the recommender of a Go program that hosts a worker.
	Host API = "host"
)

// Ask says which items are put to the model.
type Ask string

// The choices of what to ask about.
const (
	AskTriggered Ask = "triggered"
	AskAll       Ask = "all"
)

// Model is an OpenAI or OpenAI-compatible model. Its key comes from OPENAI_API_KEY.
type Model struct {
	Name         string         `json:"name"`
	BaseURL      string         `json:"base_url,omitempty"`
	API          API            `json:"api,omitempty"`
	Ask          Ask            `json:"ask,omitempty"`
	QuantityBand schemas.Number `json:"quantity_band,omitempty"`
	// MaxCalls is the budget per source, per hour.
	MaxCalls int `json:"max_calls,omitempty"`
	// Concurrency and CallsPerMinute bound each worker.
	Concurrency     int              `json:"concurrency,omitempty"`
	CallsPerMinute  int              `json:"calls_per_minute,omitempty"`
	MaxOutputTokens int              `json:"max_output_tokens,omitempty"`
	Temperature     schemas.Number   `json:"temperature,omitempty"`
	Timeout         schemas.Duration `json:"timeout,omitempty"`
}

// Retention says how long upkeep leaves superseded decisions. Zero means the default.
type Retention struct {
	// Repeats is for those that only repeat the one before.
	Repeats schemas.Duration `json:"repeats"`
	// Decisions is for all of them, with their evidence and the changes. By default they stay.
	Decisions schemas.Duration `json:"decisions"`
}

// MCP says what assistants may do besides read.
type MCP struct {
	Takes bool `json:"takes"`
}

// Alerts says where the digest goes, and when a hold or a quiet source is worth telling.
type Alerts struct {
	URLEnv      string           `json:"url_env"`
	HoldAge     schemas.Duration `json:"hold_age"`
	SilentAfter schemas.Duration `json:"silent_after"`
}

// Defaults and limits.
const (
	DefaultFile      = "replenish.yaml"
	DefaultData      = ".replenish"
	DefaultSource    = schemas.SourceName("default")
	DefaultMaxAge    = schemas.Duration(30 * time.Minute)
	DefaultRetryFor  = schemas.Duration(30 * time.Second)
	DefaultBatchSize = 2000
	MaxBatchSize     = 10_000
	OpenAIURL        = "https://api.openai.com/v1"
)

// Editions are the MCP editions that a source may speak, oldest first.
var Editions = []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"}
