package workflows

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

// Digest posts what has not been told yet, retrying until the webhook takes it, and looks once more
// if it was asked to meanwhile.
func Digest(ctx workflow.Context) error {
	asked := workflow.GetSignalChannel(ctx, LookForNews)
	wasAsked := func() (yes bool) {
		for asked.ReceiveAsync(nil) {
			yes = true
		}
		return yes
	}
	wasAsked()

	// Each attempt says what is true then. After an hour a new run takes over, with an empty history.
	send := workflow.WithScheduleToCloseTimeout(step(ctx, prioritySweep, "Post the digest"), time.Hour)
	send = workflow.WithRetryPolicy(send, temporal.RetryPolicy{InitialInterval: time.Second, MaximumInterval: 5 * time.Minute})
	err := workflow.ExecuteActivity(send, act.SendDigest).Get(ctx, nil)
	if ctx.Err() == nil && (wasAsked() || err != nil) {
		return workflow.NewContinueAsNewError(ctx, Digest)
	}
	return err
}
