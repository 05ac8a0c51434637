package alert

import (
	"net/url"
	"regexp"
	"strings"
)

// A service is known by the path of its webhooks, since their hosts vary by region and change.
var (
	discordPath = regexp.MustCompile(`^/api/(v\d+/)?webhooks/\d{15,}/[\w-]+/?$`)
	teamsPath   = regexp.MustCompile(`/workflows/[^/]+/triggers/[^/]+/paths/invoke/?$`)
)

// teamsRefusal starts the body of the 200 with which a Teams connector says that it posted nothing.
const teamsRefusal = "Webhook message delivery failed"

type object = map[string]any

// addressed returns the JSON that a webhook takes, and adds to its address what it needs.
func addressed(address *url.URL, text string) object {
	switch {
	case discordPath.MatchString(address.Path):
		// Unless it is asked to wait, Discord answers 204 even for a message that it drops.
		query := address.Query()
		query.Set("wait", "true")
		address.RawQuery = query.Encode()
		// Content takes 2,000 characters and an embed 4,096. Inside a code block nothing is Markdown.
		title, news, _ := strings.Cut(text, "\n\n")
		return object{"content": title, "embeds": []object{{"description": "```\n" + news + "\n```"}}, "allowed_mentions": object{"parse": []string{}}}
	case teamsPath.MatchString(address.Path):
		// The Workflows template posts each attached card. A flow of the user's own may read the text.
		return object{"type": "message", "text": text, "attachments": []object{{"contentType": "application/vnd.microsoft.card.adaptive", "content": card(text)}}}
	default:
		return object{"text": text}
	}
}

// card is an Adaptive Card of text runs, which unlike text blocks are not read as Markdown.
func card(text string) object {
	var blocks []object
	for section := range strings.SplitSeq(text, "\n\n") {
		for i, line := range strings.Split(section, "\n") {
			run, spacing := object{"type": "TextRun", "text": line}, "None"
			if i == 0 {
				run["weight"], spacing = "Bolder", "Medium"
			}
			blocks = append(blocks, object{"type": "RichTextBlock", "spacing": spacing, "inlines": []object{run}})
		}
	}
	return object{"$schema": "http://adaptivecards.io/schemas/adaptive-card.json", "type": "AdaptiveCard", "version": "1.2", "body": blocks}
}
