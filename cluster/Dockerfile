# One image for the scheduler, the workers and the job, so that their versions can't differ.
# From the project's folder: docker build -f cluster/Dockerfile -t yelpfe .
FROM python:3.11-slim

WORKDIR /opt/yelpfe
COPY pyproject.toml constraints.txt README.md ./
COPY yelpfe yelpfe
RUN pip install --no-cache-dir -c constraints.txt ".[s3]"
COPY --chmod=755 cluster/with_workers.py /usr/local/bin/with-workers
COPY --chmod=755 cluster/monthly.sh /usr/local/bin/monthly

# A new volume takes its owner from this folder. Compiled kernels are cached in the user's home.
RUN useradd --create-home --uid 1000 yelpfe && install -d -o yelpfe /work
USER 1000
WORKDIR /work
CMD ["yelpfe", "--help"]
