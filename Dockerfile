FROM golang:1.26.8-alpine3.23 AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 go build -trimpath -ldflags="-s -w" -o /replenish ./cmd/replenish

# Alpine, for the wget of the health checks and the openssl of deploy/certificate.sh.
FROM alpine:3.23.3
RUN apk add --no-cache openssl \
    && adduser -D -u 10001 replenish \
    && install -d -o replenish -m 700 /tls
COPY --from=build /replenish /usr/local/bin/replenish
USER 10001
WORKDIR /home/replenish
ENTRYPOINT ["replenish"]
CMD ["serve"]
