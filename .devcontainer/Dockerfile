# `make sdk` installs the rest. build/ and .venv/ are volumes, as they need Linux's file names
# and links, which a folder shared from macOS or Windows may lack.
FROM debian:12
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git make sudo \
    && useradd --create-home --shell /bin/bash developer \
    && echo 'developer ALL=(root) NOPASSWD: ALL' >/etc/sudoers.d/developer
