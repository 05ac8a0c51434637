package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/schemas"
)

// RowsError is why a tool's rows could not all be read. Its Detail has none of the server's words, which may name customers.
type RowsError struct {
	schemas.Fault
	// InFull may quote the server. It is for a person's screen, and is never to be stored or logged.
	InFull string
}

func (e RowsError) Error() string { return e.Detail }

// quoting is the error for a fault that may quote a reply.
func quoting(fault schemas.Fault) RowsError {
	what := map[schemas.Reason]string{schemas.SourceUnavailable: "could not be reached", schemas.SourceToolError: "reported an error"}[fault.Reason]
	return RowsError{schemas.Faultf(fault.Reason, "The tool %s; replenish doctor shows the details.", cmp.Or(what, "gave a reply that cannot be read")), fault.Detail}
}

func rowsMapper(key string, tool config.Tool) (*mapper, error) {
	m, err := newMapper("", RoleList, &tool)
	if err = cmp.Or(err, m.checkQuoting()); err != nil {
		return nil, fmt.Errorf("%s, which is mapped like list: %w", key, err)
	}
	return m, nil
}

// CheckRows reports what is wrong with the mapping of a tool that Rows would read. Key is its name in the configuration.
func CheckRows(key string, tool config.Tool) error {
	_, err := rowsMapper(key, tool)
	return err
}

// Rows pages through a tool that lists something other than stock, such as sales, and hands over each
// mapped row. Such replies may name customers, so none is retained. Since, if given, is $since.
func (c *Client) Rows(ctx context.Context, key string, tool config.Tool, since schemas.Date, add func(map[string]any) error) error {
	m, err := rowsMapper(key, tool)
	if err != nil {
		return err
	}
	for at := (place{}); ; {
		mapping := Mapping{Version: mappingVersion, Role: RoleList, Tool: tool, Question: Question{Cursor: at.At, Limit: config.DefaultBatchSize, Since: since}}
		reply, declared, failure := c.call(ctx, m, mapping)
		if failure != nil {
			return cmp.Or(ctx.Err(), error(quoting(failure.Fault)))
		}
		records, page, next, fault := m.readRows(ctx, &reply, declared != nil)
		if at.showsTheEnd(page, next, fault) {
			return nil
		}
		if !fault.Found() {
			at, fault = at.advance(page, next, mapping.Limit)
		}
		if page.truncated {
			fault = protocolFault("The result may be cut short. Raise the limit in args, or page with next.")
			return RowsError{fault, fault.Detail}
		}
		if fault.Found() {
			return cmp.Or(ctx.Err(), error(quoting(fault)))
		}
		for _, record := range records {
			fields, ok := record.(map[string]any)
			if !ok {
				return errors.New("a row is not a record; say where the records are in " + key + ".rows")
			}
			if err := add(fields); err != nil {
				return err
			}
		}
		if next.cursor == nil {
			return nil
		}
	}
}

// readRows also gives the page as paging knows it: so many rows, told from another page's by their digest.
func (m *mapper) readRows(ctx context.Context, reply *Reply, typed bool) (records []any, page sheet, next onward, fault schemas.Fault) {
	in, fault := m.open(ctx, reply, typed)
	if fault.Found() {
		return nil, sheet{blank: noRows.MatchString(fault.Detail)}, next, fault
	}
	given, _ := rowsIn(in.Value)
	records, err := m.records(ctx, in)
	if page.blank = len(given) == 0; err != nil {
		// jq's own message would quote the row.
		return nil, page, next, protocolFault("The result cannot be mapped. Try the rows expression on a result with jq.")
	}
	if len(records) == 0 && m.failure == nil {
		fault = unmarkedError(in.Value)
	} else if len(records) > 0 {
		page.rows, page.noSKU = make([]row, 1), len(records)-1
		page.rows[0].SKU = schemas.SKU(reply.Digest)
	}
	if next, page.truncated, err = m.paging(ctx, reply, in, len(records)); err != nil {
		fault = protocolFault("The way to the next page cannot be worked out. Try the next and truncated expressions on a result with jq.")
	}
	return records, page, next, fault
}
