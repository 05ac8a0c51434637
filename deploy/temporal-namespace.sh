#!/bin/sh
# Creates the namespace once the server answers. Workers register their own search attributes.
set -eu

for _ in $(seq 60); do
	temporal operator namespace describe --namespace default >/dev/null && exit 0
	temporal operator namespace create --namespace default --retention 7d || sleep 2
done
exit 1
