package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/replenish/replenish/internal/config"
	"github.com/replenish/replenish/schemas"
)

// readAsOf turns what was typed for --as-of into saved, or an exact time.
func readAsOf(text, zoneName string) (string, error) {
	switch text {
	case "", config.AsOfSaved:
		return text, nil
	case config.AsOfNow:
		return time.Now().UTC().Format(time.RFC3339Nano), nil
	}
	zone, err := time.LoadLocation(cmp.Or(zoneName, "Local"))
	if err != nil {
		return "", usage(err)
	}
	stated, err := parseTime(text, zone)
	if err != nil {
		return "", usagef("--as-of takes saved, now or a time; %w", err)
	}
	return stated.UTC().Format(time.RFC3339Nano), nil
}

// askForTime gets the user's word for when a file's stock was counted. A modification time does
// not show it: a copy is new, and its contents are not.
func (c *cli) askForTime(source prepared, flags config.Flags) (config.Flags, error) {
	name, saved := filepath.Base(source.Settings.Source.File), source.Survey.Export.Table.Version.Modified
	when := fmt.Sprintf("%s, %s ago", saved.Local().Format("2006-01-02 15:04 MST"), schemas.Spoken(max(0, time.Since(saved))))
	errUnsaid := usagef("%s does not say when its stock was counted. If that was when it was saved (%s), type:\n  %s --as-of saved\nOr give --as-of now, or a time. For a daily export, add --max-age %s.",
		name, when, c.commandLine(), config.DailyMaxAge)
	if !isTerminal(c.in) || !isTerminal(c.err) {
		return flags, errUnsaid
	}

	typed := bufio.NewScanner(c.in)
	ask := func(question string) string {
		_, _ = fmt.Fprint(c.err, schemas.Printable(question)+" ")
		answer := make(chan string, 1)
		go func() {
			if !typed.Scan() {
				answer <- "n"
				return
			}
			answer <- cmp.Or(strings.ToLower(strings.TrimSpace(typed.Text())), "y")
		}()
		select {
		case text := <-answer:
			return text
		case <-c.interrupted:
			return "n"
		}
	}
	var err error
	switch answer := ask(fmt.Sprintf("Was the stock in %s current when it was saved (%s)? [Y/n, or type a time]", name, when)); answer {
	case "y", "yes":
		flags.AsOf = config.AsOfSaved
	case "n", "no":
		return flags, usagef(`say when the stock was counted, as in: %s --as-of "%s"`, c.commandLine(), saved.Local().Format("2006-01-02 15:04"))
	default:
		if flags.AsOf, err = readAsOf(answer, flags.TimeZone); err != nil {
			return flags, err
		}
	}
	flags.AsOfDigest = ""
	if flags.MaxAge == 0 && source.Settings.Source.MaxAge == config.DefaultMaxAge {
		flags.MaxAge = config.DefaultMaxAge
		if strings.HasPrefix(ask(fmt.Sprintf("Stock over %s old is held. Is this a daily export, so that %s suits better? [Y/n]", config.DefaultMaxAge, config.DailyMaxAge)), "y") {
			flags.MaxAge = config.DailyMaxAge
		}
	}
	return flags, nil
}

// commandLine is the command as typed, quoted so that it can be pasted into a shell.
func (c *cli) commandLine() string {
	words := []string{"replenish"}
	for _, arg := range c.args {
		words = append(words, shellWord(arg))
	}
	return strings.Join(words, " ")
}

func shellWord(text string) string {
	if text == "" || strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./=:,+@", r)
	}) {
		return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	}
	return text
}
