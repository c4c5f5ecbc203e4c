import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real benchmark files."""
    if not os.environ.get("IDS_FS_DATA"):
        pytest.skip("IDS_FS_DATA is not set")
    return Path(os.environ["IDS_FS_DATA"]).resolve()
