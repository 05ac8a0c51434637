#!/bin/sh
# Makes the inventory server's certificate in a folder, once. A token is sent only over HTTPS.
set -eu
cd "$1"
[ -s inventory.pem ] || openssl req -x509 -days 3650 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 \
	-subj /CN=inventory -addext subjectAltName=DNS:inventory,IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE \
	-keyout inventory.key -out inventory.pem
