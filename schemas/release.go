package schemas

import (
	"slices"
	"strings"
)

type ownRemedy struct {
	reason          Reason
	detail, release string
}

// ownRemedies are for the holds that their reason's usual remedy would not end. Decisions that are
// stored have only their detail to tell them by.
var ownRemedies = []ownRemedy{
	{SourceUnavailable, "The source cannot be read: source ", "The source's command in the configuration of every worker."},
	{SourceUnavailable, "The source cannot be read: ", "The export, whole and in its place again. If it has moved: replenish run FILE"},
	{SnapshotInvalid, "The file does not say when its stock was observed", "A time for the file as it is now: replenish run --as-of saved, now or a time. Only saved carries on to later exports."},
	{SnapshotInvalid, "The record has no as_of.", "An as_of in the source's mapping, or as_of: read on the source; then replenish run."},
	{OrdersConflict, "The purchase orders cannot be read: ", "Purchase orders that can be read. If their file has moved: replenish run --orders FILE"},
	{PolicyInvalid, "The policy file cannot be read: ", "A policy file that can be read. If it has moved: replenish run --policy FILE"},
	{PolicyInvalid, "The suppliers file cannot be read: ", "A suppliers file that can be read. If it has moved: replenish run --suppliers FILE"},
	{PolicyInvalid, "Unclear scope: ", "replenish run --scope location, or --scope total"},
}

// Release says what ends holds of this reason that have these details, each remedy once.
func (r Reason) Release(details ...string) string {
	var releases []string
	for _, detail := range details {
		if release := r.releaseOf(detail); !slices.Contains(releases, release) {
			releases = append(releases, release)
		}
	}
	if releases == nil {
		return r.Meaning().Release
	}
	return strings.Join(releases, " For others: ")
}

// ReleaseVaries reports whether Release has any use for the details.
func (r Reason) ReleaseVaries() bool {
	return slices.ContainsFunc(ownRemedies, func(own ownRemedy) bool { return own.reason == r })
}

func (r Reason) releaseOf(detail string) string {
	for _, own := range ownRemedies {
		if own.reason == r && strings.HasPrefix(detail, own.detail) {
			return own.release
		}
	}
	return r.Meaning().Release
}
