# The service, for a Neo4j that runs elsewhere. docs/service.md has the steps.
FROM python:3.12-slim

COPY pyproject.toml README.md LICENSE /source/
COPY trustgraph /source/trustgraph
RUN pip install --no-cache-dir '/source[serve]' && rm -r /source && useradd --create-home --uid 1000 trustgraph

# The home folder holds the model, made tokens and compiled kernels.
USER trustgraph
WORKDIR /home/trustgraph
ENV NUMBA_CACHE_DIR=/home/trustgraph/.cache/numba
EXPOSE 8000
HEALTHCHECK --start-period=2m \
  CMD ["python", "-c", "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/readyz', timeout=10)"]
ENTRYPOINT ["trustgraph"]
# Every interface of the container. What you publish decides who can reach it.
CMD ["serve", "--host", "0.0.0.0"]
