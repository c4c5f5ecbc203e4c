"""Reads whole experiments from a SQLite store's own tables.

MLflow's search makes several objects for each value, which keeps the garbage collector busy.
"""

import math
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from ids_fs.tracking.connection.sqlite import BUSY_SECONDS


def read_runs(database: Path, experiment_ids: Sequence[str]) -> list[dict[str, Any]]:
    """What MLflow's search gives without a filter: the runs that are not deleted, oldest first."""
    numbers = ", ".join(str(int(each)) for each in experiment_ids)
    wanted = f"runs.lifecycle_stage = 'active' AND runs.experiment_id IN ({numbers})"
    with closing(sqlite3.connect(database, timeout=BUSY_SECONDS)) as connection:

        def by_run(table: str, value: str = "value") -> dict[str, dict[str, Any]]:
            query = f"SELECT run_uuid, key, {value} FROM {table} JOIN runs USING (run_uuid)"
            values: dict[str, dict[str, Any]] = defaultdict(dict)
            for run_id, key, stored in connection.execute(f"{query} WHERE {wanted}"):
                values[run_id][key] = stored
            return values

        connection.execute("BEGIN")  # So that all the queries see the same runs.
        tags, params = by_run("tags"), by_run("params")
        metrics = by_run("latest_metrics", "CASE WHEN NOT is_nan THEN value END")
        runs = connection.execute(
            "SELECT run_uuid, experiment_id, status, start_time, artifact_uri FROM runs "
            f"WHERE {wanted} ORDER BY start_time IS NULL, start_time, run_uuid"
        ).fetchall()
    return [
        {
            "run_id": run_id,
            "experiment_id": str(experiment_id),
            "status": status,
            "started": started or 0,
            "artifact_uri": artifact_uri or "",
            "tags": tags[run_id],
            "params": params[run_id],
            "metrics": {k: math.nan if v is None else v for k, v in metrics[run_id].items()},
        }
        for run_id, experiment_id, status, started, artifact_uri in runs
    ]
