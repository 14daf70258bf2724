"""`--cluster`, which chooses who does the reading."""

from __future__ import annotations

import logging

import click

from wirebook.api.workers.cores import Cores
from wirebook.api.workers.dividing import Workers

cluster_option = click.option(
    "--cluster",
    metavar="ADDRESS",
    help="Read on the workers of a Dask scheduler, such as tcp://host:8786. Default: local cores.",
)


def workers_at(address: str | None) -> Workers:
    if address is None:
        return Cores()
    from wirebook.api.workers.cluster import Cluster

    cluster = Cluster(address)
    click.get_current_context().call_on_close(cluster.close)
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # Failures get our own messages.
    return cluster
