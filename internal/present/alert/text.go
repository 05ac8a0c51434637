package alert

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/internal/ledger"
	"github.com/replenish/replenish/internal/present"
	"github.com/replenish/replenish/internal/present/phrase"
	"github.com/replenish/replenish/internal/worklist"
	"github.com/replenish/replenish/schemas"
)

// A section's bounds keep a digest under 4,000 characters, which chat services show whole.
const (
	maxLines         = 10
	maxSectionLength = 880
)

// section is one kind of news: how many things there are, and lines for the first of them.
type section struct {
	count int
	lines []line
}

// line tells of a number of things.
type line struct {
	count int
	text  string
}

func (s *section) add(count int, text string) {
	if s.count += count; len(s.lines) < maxLines {
		s.lines = append(s.lines, line{count, text})
	}
}

func (s *section) write(out *strings.Builder, heading, noun, command string) {
	if s.count == 0 {
		return
	}
	fmt.Fprintf(out, "\n\n%s: %s", heading, schemas.Count(s.count, noun))
	left, room := s.count, maxSectionLength
	for _, line := range s.lines {
		if room -= len([]rune(line.text)) + len("\n- "); room < 0 {
			break
		}
		out.WriteString("\n• " + line.text)
		left -= line.count
	}
	if left > 0 {
		fmt.Fprintf(out, "\n• and %s more: %s", schemas.Grouped(left), command)
	}
}

func (n *news) text() string {
	var out strings.Builder
	out.WriteString("replenish, " + present.When(n.now, nil))
	n.silent.write(&out, "Silent", "source", "replenish status")
	n.urgent.write(&out, "Newly urgent", "item", "replenish list --open")
	n.overdue.write(&out, "Overdue", "take", "replenish list --chase")
	n.held.write(&out, "Still held", "item", "replenish status")
	return out.String()
}

func silentLine(status present.SourceStatus) string {
	text := inert(string(status.Source), 50) + ": " + inert(status.Silence, 300)
	for _, trouble := range status.Troubles {
		if trouble.Problem == status.Silence {
			return text + " " + inert(trouble.Remedy, 200)
		}
	}
	return text
}

func urgentLine(e worklist.Entry) string {
	text := fmt.Sprintf("%s: prepare %s; position %s, %s", named(&e.Standing), e.ToOrder, e.Position, cmp.Or(phrase.Label("reorder point ", e.ReorderPoint), present.Lasts(e)))
	switch {
	case !e.ToOrder.Given():
		text = fmt.Sprintf("%s: none left and %s owed; chase what is on order", named(&e.Standing), e.Owed)
	case e.State == worklist.Unconfirmed:
		text += "; unconfirmed, so check its take first"
	case len(e.Closed) > 0:
		text += "; taken before: " + inert(worklist.Describe(e.Closed[len(e.Closed)-1], time.Local), 100)
	}
	if e.Stale {
		text += "; stale stock"
	}
	if e.Supplier != "" {
		text += "; from " + inert(e.Supplier, 30)
	}
	return text
}

func overdueLine(e worklist.Entry, take ledger.Take) string {
	text := fmt.Sprintf("%s: %s taken by %s, due %s", named(&e.Standing), take.Quantity, inert(take.Who, 30), present.Day(take.Due, nil))
	if take.Ref != "" {
		text += ", ref " + inert(take.Ref, 30)
	}
	if take.Seen != "0" {
		text += "; " + string(take.Seen) + " seen"
	}
	return text
}

func heldLine(hold present.Hold, examples []*ledger.Standing, now time.Time) string {
	names, details := make([]string, len(examples)), make([]string, len(examples))
	for i, item := range examples {
		names[i], details[i] = inert(item.String(), 40), item.Detail
	}
	if hold.Count > len(examples) {
		names = append(names, "…")
	}
	meaning := hold.Reason.Meaning()
	return fmt.Sprintf("%s: %s%s (%s), the oldest for %s. Released by: %s", meaning.Title, schemas.Count(hold.Count, "item"),
		of(hold.Source), strings.Join(names, ", "), schemas.Spoken(now.Sub(hold.Oldest)), hold.Reason.Release(details...))
}

func named(item *ledger.Standing) string {
	text := inert(item.String(), 80) + of(item.Source)
	if item.Name != "" {
		text += " (" + inert(item.Name, 40) + ")"
	}
	return text
}

func of(source schemas.SourceName) string {
	if source == config.DefaultSource {
		return ""
	}
	return " of " + inert(string(source), 50)
}

var (
	// Chat services share no way to escape, so what any of them acts on becomes a look-alike.
	lookAlikes = strings.NewReplacer("<", "‹", ">", "›", "@", "＠", "#", "＃", "[", "(", "]", ")", "`", "'", "*", "∗", "~", "∼", "&", "＆", "://", "∶//")
	// They also link a bare host name, and a scheme such as mailto.
	hostDot     = regexp.MustCompile(`\.(\pL\pL)`)
	schemeColon = regexp.MustCompile(`(\pL):(\S)`)
)

// inert makes outside text safe to post: it can mention nobody and link to nothing.
func inert(text string, limit int) string {
	text = lookAlikes.Replace(schemas.Printable(schemas.Clip(text, limit)))
	return schemeColon.ReplaceAllString(hostDot.ReplaceAllString(text, "․$1"), "${1}∶${2}")
}
