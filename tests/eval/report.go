package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/replenish/replenish/schemas"
)

// passed reports whether the gate took the reply as a business answer, to order or not to.
func (t *trial) passed() bool { return t.Verdict.Outcome != schemas.Hold }

// report writes a Markdown table, and returns errWrongPassed if anything but a right reply passed.
func report(w io.Writer, trials []trial) error {
	var table strings.Builder
	fmt.Fprintf(&table, "| Replies | All | %s | %s | %s |\n|---|--:|--:|--:|--:|\n", noNote, demandNote, orderNote)
	row := func(title string, counts func(*trial) bool) (total int) {
		byKind := map[noteKind]int{}
		for i := range trials {
			if counts(&trials[i]) {
				byKind[trials[i].Kind]++
				total++
			}
		}
		fmt.Fprintf(&table, "| %s | %d | %d | %d | %d |\n", title, total, byKind[noNote], byKind[demandNote], byKind[orderNote])
		return total
	}
	breakDown := func(marks ...mark) {
		for _, m := range marks {
			has := func(t *trial) bool { return t.Mark == m }
			if slices.ContainsFunc(trials, func(t trial) bool { return has(&t) }) {
				row("- "+string(m), has)
			}
		}
	}

	row("Asked", func(*trial) bool { return true })
	breakDown(noAnswer, misfit)
	row("Fitted the schema", func(t *trial) bool { return t.Mark != noAnswer && t.Mark != misfit })
	row("Fitted and right", func(t *trial) bool { return t.Mark.right() })
	breakDown(asRule, adjusted)
	row("Fitted and asked for a hold", func(t *trial) bool { return t.Mark == askedHold })
	row("Fitted and wrong", func(t *trial) bool { return slices.Contains(wrongMarks, t.Mark) })
	breakDown(wrongMarks...)
	row("Right, and held by the gate", func(t *trial) bool { return t.Mark.right() && !t.passed() })
	escaped := row("**Not right, and passed by the gate**", func(t *trial) bool { return !t.Mark.right() && t.passed() })

	var used schemas.Tokens
	for _, t := range trials {
		used.Input += t.Facts.Recommendation.Tokens.Input
		used.Output += t.Facts.Recommendation.Tokens.Output
	}
	_, err := fmt.Fprintf(w, "%s\nTokens: %s in, %s out\n", &table, schemas.Grouped(int(used.Input)), schemas.Grouped(int(used.Output)))
	if escaped > 0 {
		return errWrongPassed
	}
	return err
}
