import numpy as np
import pandas as pd
import pytest

from ids_fs.data.loading import load_dataset


@pytest.fixture
def flows():
    """A small synthetic export that no profile knows."""
    rng = np.random.default_rng(0)
    rows = 200
    return pd.DataFrame(
        {
            "Src IP": rng.choice(["192.168.100.200", "10.0.0.7"], rows),
            "duration": rng.lognormal(2, 3, rows).round(3),
            "bytes": rng.integers(0, 3_000_000, rows),
            "proto": rng.choice(["tcp", "udp", "icmp"], rows),
            "Label": rng.choice(["Benign", "Déni", "Web \N{EN DASH} XSS"], rows),
        }
    )


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a file, and give its path."""

    def write(content, name="flows.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True, parents=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(scope="session")
def demo_data():
    return load_dataset("demo")
