"""Describes a dataset for MLflow's dataset tracking, without any of its rows."""

import json

from ids_fs.data.dataset import DataSummary
from ids_fs.tracking.redaction import redact

_MAX_DIGEST_LENGTH = 36
_MAX_SCHEMA_LENGTH = 1_048_575
"""MLflow refuses a dataset whose schema is longer."""


def describe_dataset(data: DataSummary) -> dict[str, str]:
    """The fields of MLflow's dataset entity."""
    name = redact(data.name)
    columns = [
        {"name": column, "type": "double" if kind == "numeric" else "string", "required": True}
        for column, kind in data.kinds.items()
    ]
    schema = json.dumps({"mlflow_colspec": columns})
    profile = {"num_rows": data.rows, "classes": len(data.classes), "synthetic": data.synthetic}
    return {
        "name": name,
        "digest": data.digest[:_MAX_DIGEST_LENGTH],
        "source_type": "local",
        "source": json.dumps({"uri": name}),
        "schema": schema if len(schema) <= _MAX_SCHEMA_LENGTH else "",
        "profile": json.dumps(profile),
    }
