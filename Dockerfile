FROM --platform=$BUILDPLATFORM golang:1.26 AS build
# The image pins its own patch release; this lets go.mod ask for a later one.
ENV GOTOOLCHAIN=auto CGO_ENABLED=0
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN GOOS="$TARGETOS" GOARCH="$TARGETARCH" \
    go build -trimpath -ldflags "-s -w -X main.release=$VERSION" -o /out/lacuna ./cmd/lacuna \
    && mkdir /out/data

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/lacuna /usr/local/bin/lacuna
# A new volume takes this folder's owner.
COPY --from=build --chown=65532:65532 /out/data /data
ENV LACUNA_ADDR=0.0.0.0:8080 LACUNA_DATA=/data LACUNA_LOG_FORMAT=json
USER 65532:65532
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s CMD ["lacuna", "serve", "--check"]
ENTRYPOINT ["lacuna"]
CMD ["serve"]
