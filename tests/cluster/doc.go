// Package cluster runs the topology of docker-compose.yml as processes: PostgreSQL, Temporal, the
// inventory server, serve and workers. Run it with -tags all.
package cluster
