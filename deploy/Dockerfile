# Built from the project's root: docker build -f deploy/Dockerfile .
FROM python:3.12.8-bookworm AS build
COPY pyproject.toml setup.py README.md LICENSE LICENSE-APACHE NOTICE /src/
COPY shared /src/shared
COPY services /src/services
RUN python -m venv /opt/tds && /opt/tds/bin/pip install --no-cache-dir /src

FROM python:3.12.8-slim-bookworm
COPY --from=build /opt/tds /opt/tds
RUN useradd --system --uid 10001 tds
USER 10001
ENV PATH=/opt/tds/bin:$PATH
CMD ["tds", "--help"]
