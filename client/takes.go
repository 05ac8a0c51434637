package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/replenish/replenish/schemas"
)

// Take takes a recommendation. Sent again with the same key and request, it returns the same take,
// so give it a key that you can come up with again after a crash. With no key, a repeat is refused
// as schemas.RefusedAlreadyTaken, like anyone else's.
func (c *Client) Take(ctx context.Context, key string, request schemas.TakeRequest) (schemas.Take, error) {
	return call[schemas.Take](ctx, c, http.MethodPost, "/v1/takes", key, request)
}

// FindTake returns a take as it stands.
func (c *Client) FindTake(ctx context.Context, id schemas.TakeID) (schemas.Take, error) {
	return call[schemas.Take](ctx, c, http.MethodGet, "/v1/takes/"+url.PathEscape(string(id)), "", nil)
}

// Cancel says that a take's order will not come. Cancelling twice is the same as once.
func (c *Client) Cancel(ctx context.Context, id schemas.TakeID, why string) (schemas.Take, error) {
	return call[schemas.Take](ctx, c, http.MethodPost, "/v1/takes/"+url.PathEscape(string(id))+"/cancel", "", map[string]string{"why": why})
}
