package link

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/replenish/replenish/schemas"
)

const maxToolPages = 100

// Description is what a server says of itself.
type Description struct {
	Server, Edition string
	Tools           []Tool
	// Subscribes says that the server offers subscriptions to resources.
	Subscribes bool
}

// Tool is one that a server offers.
type Tool struct {
	// Name is fit to show: printable, bounded and free of secrets.
	Name string
	// ReadOnly is the server's own hint.
	ReadOnly bool
	// Typed says that the tool declares an outputSchema.
	Typed bool

	exactName string
	declared  func() (*schemas.Schema, error)
}

// Describe connects and lists the tools.
func (l *Link) Describe(caller context.Context) (Description, error) {
	s, err := l.acquire(caller)
	if err != nil {
		return Description{}, err
	}
	defer s.users.Done()
	ctx, cancel := s.bounded(caller)
	defer cancel()
	if err := s.listTools(ctx); err != nil {
		return Description{}, s.fail(caller, err)
	}
	offers := s.client.InitializeResult().Capabilities
	return Description{
		Server: s.server, Edition: s.edition, Tools: slices.Clone(*s.tools.Load()),
		Subscribes: offers != nil && offers.Resources != nil && offers.Resources.Subscribe,
	}, nil
}

// Declared returns the outputSchema of a tool, nil if it has none, or why it cannot be called.
func (d Description) Declared(name string) (*schemas.Schema, *Failure) {
	i := slices.IndexFunc(d.Tools, func(tool Tool) bool { return tool.exactName == name })
	if i < 0 {
		names := make([]string, len(d.Tools))
		for i, tool := range d.Tools {
			names[i] = tool.Name
		}
		return nil, broken("The server offers no tool named %s. Its tools are: %s.", name, strings.Join(names, ", "))
	}
	if !d.Tools[i].Typed {
		return nil, nil
	}
	schema, err := d.Tools[i].declared()
	if err != nil {
		return nil, broken("Results of %s cannot be checked: %s.", name, err)
	}
	return schema, nil
}

func (s *session) declared(ctx context.Context, name string) (*schemas.Schema, error) {
	if s.stale.Swap(false) {
		if err := s.listTools(ctx); err != nil {
			s.stale.Store(true)
			return nil, err
		}
	}
	schema, failure := Description{Tools: *s.tools.Load()}.Declared(name)
	if failure != nil {
		s.stale.Store(true)
		failure.Down, failure.sessionIsSound = true, true
		return nil, failure
	}
	return schema, nil
}

func (s *session) listTools(ctx context.Context) error {
	var tools []Tool
	for cursors := []string{""}; ; {
		page, err := s.client.ListTools(ctx, &mcp.ListToolsParams{Cursor: cursors[len(cursors)-1]})
		if err != nil {
			return err
		}
		for _, tool := range page.Tools {
			tools = append(tools, s.offered(tool))
		}
		if page.NextCursor == "" {
			s.tools.Store(&tools)
			return nil
		}
		if len(cursors) == maxToolPages || slices.Contains(cursors, page.NextCursor) {
			return broken("The server's list of tools does not end.")
		}
		cursors = append(cursors, page.NextCursor)
	}
}

func (s *session) offered(tool *mcp.Tool) Tool {
	name := s.link.Secrets.quote(tool.Name, 200)
	return Tool{
		Name:      name,
		exactName: tool.Name,
		ReadOnly:  tool.Annotations != nil && tool.Annotations.ReadOnlyHint,
		Typed:     tool.OutputSchema != nil,
		declared: sync.OnceValues(func() (*schemas.Schema, error) {
			text, err := json.Marshal(tool.OutputSchema)
			if err != nil {
				return nil, err
			}
			// Messages about a result quote its schema.
			return schemas.Compile("the outputSchema of "+name, []byte(s.link.Secrets.Redact(string(text))))
		}),
	}
}
