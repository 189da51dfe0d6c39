# A stand-in for FalkorDB's image: its real programs, in the places where that image has them.
ARG BASE
FROM ${BASE}
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgomp1 libssl3 redis-tools \
    && install --directory --owner 999 /var/lib/falkordb/data
COPY redis-server /usr/local/bin/
COPY falkordb.so /var/lib/falkordb/bin/
