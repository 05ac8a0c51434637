// Package service tests replenish serve from outside: the built binary, HTTP and a Temporal client.
package service
