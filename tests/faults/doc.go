// Package faults does real harm to the built binary and its servers, and checks that nothing is
// lost or doubled. Run it with -tags all.
package faults
