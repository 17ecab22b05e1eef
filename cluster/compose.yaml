# A cluster on one machine. In this folder:
#   export DATA=/path/to/the/dataset
#   docker compose up --build --detach --scale worker=4
#   docker compose run --rm job
#   docker compose cp scheduler:/work/store .
name: yelpfe

x-node: &node
  image: yelpfe
  pull_policy: never # it is built here; a registry's image of that name would be a stranger's
  init: true
  volumes:
    - ${DATA:?Set DATA to the folder of the input files}:/data:ro
    - work:/work

services:
  scheduler:
    <<: *node
    build:
      context: ..
      dockerfile: cluster/Dockerfile
    command: [dask, scheduler, --no-dashboard, --dashboard-address, "127.0.0.1:0"]
    restart: unless-stopped

  worker:
    <<: *node
    command: [dask, worker, "tcp://scheduler:8786", --nthreads, "1", --memory-limit, 2GB, --no-dashboard]
    environment:
      DASK_DISTRIBUTED__WORKER__MEMORY__PAUSE: "False" # a task's memory can't be spilled, so a pause would not end
    depends_on: [scheduler]
    restart: unless-stopped
    deploy:
      replicas: 2

  job:
    <<: *node
    profiles: [job] # started by `run`, not by `up`
    entrypoint: [with-workers]
    command: [yelpfe, run, /data, -o, /work/store]
    environment:
      DASK_SCHEDULER_ADDRESS: tcp://scheduler:8786
    depends_on: [scheduler]

# Whoever reaches a scheduler can run code on it, so no port is published and the network leads nowhere.
# For a store on S3, remove `internal`.
networks:
  default:
    internal: true

volumes:
  work:
