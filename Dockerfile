#   docker build -t tagweave .
#   docker run -p 127.0.0.1:8080:8080 -v tagweave:/var/lib/tagweave --stop-timeout 30 tagweave

FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked

FROM debian:bookworm-slim
# The certificates are for the generator's download and for Jetstream.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /var/lib/tagweave --create-home tagweave
COPY --from=build /source/target/release/tagweave /usr/local/bin/
USER 10001
ENV TAGWEAVE_DATA=/var/lib/tagweave/data \
    TAGWEAVE_LISTEN=0.0.0.0:8080 \
    TAGWEAVE_LOG_FORMAT=json \
    HF_HOME=/var/lib/tagweave/models
VOLUME /var/lib/tagweave
EXPOSE 8080
ENTRYPOINT ["tagweave"]
CMD ["serve"]
