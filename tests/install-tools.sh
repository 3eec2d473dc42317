#!/bin/sh
# Installs the programs that the tests run, or says how to get them.
set -eu

has() { command -v "$1" >/dev/null 2>&1; }

missing() {
    has redis-server || echo redis-server
    { has prometheus && has promtool; } || echo prometheus
    has chromium || has chromium-browser || has google-chrome || echo chromium
    has pandoc || echo pandoc
    has soffice || echo libreoffice-writer-nogui libreoffice-calc-nogui
    has openssl || echo openssl
    has pgrep || echo procps
    has docker-compose || echo docker-compose
}

if ! has docker-compose && has micromamba; then
    micromamba create --yes --quiet --prefix "$PWD/.tools" --channel conda-forge docker-compose || true
    PATH="$PWD/.tools/bin:$PATH"
fi

packages=$(missing | xargs)
if [ -n "$packages" ] && has apt-get && [ "$(id -u)" = 0 ]; then
    apt-get update -qq
    # shellcheck disable=SC2086
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $packages >/dev/null
    packages=$(missing | xargs)
fi

if [ -n "$packages" ]; then
    cat >&2 <<END
The tests need these programs: $packages
  Debian:  sudo apt-get install $packages
  macOS:   brew install redis prometheus openssl docker-compose pandoc libreoffice, and put Chromium on PATH as chromium
END
    exit 1
fi
