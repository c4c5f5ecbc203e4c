"""Synthetic flows in TON_IoT's schema, with a known answer.

For each informative column, two kinds of traffic differ in that column alone. The redundant
columns are blurred echoes of the informative ones, and the rest say nothing about the class.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ids_fs.arrays import Floats, Mask
from ids_fs.data.schema.profile import builtin_profiles

SHORTCUT_CLASS = "xss"
"""Easily taken for `injection`, but for a port that it alone uses."""


class _Traffic(NamedTuple):
    label: str
    share: float
    duration: float
    src_bytes: float
    dst_bytes: float
    src_pkts: float
    conn_state: str


_TRAFFIC = (
    _Traffic("normal", 0.25, 1.0, 600, 4000, 10, "SF"),
    _Traffic("normal", 0.09, 0.02, 60, 90, 3, "SF"),
    _Traffic("scanning", 0.11, 0.02, 60, 90, 3, "S0"),
    _Traffic("backdoor", 0.10, 12.0, 600, 4000, 10, "SF"),
    _Traffic("password", 0.10, 1.0, 600, 400, 10, "SF"),
    _Traffic("dos", 0.085, 0.15, 200, 20, 20, "RSTO"),
    _Traffic("ddos", 0.085, 0.15, 200, 20, 160, "RSTO"),
    _Traffic("injection", 0.09, 1.0, 5000, 4000, 10, "SF"),
    _Traffic("xss", 0.07, 1.0, 5000, 8500, 10, "SF"),
    _Traffic("mitm", 0.02, 1.0, 600, 4000, 30, "SF"),
)
_SPREAD = 0.35
_REPEATS = 0.08
_PORTS = {"-": 1883, "http": 80, "dns": 53, "ssl": 443}

# What each parser reports for its flows, commonest first, and what it leaves for the others.
_PARSED: dict[str, dict[str, list[Any]]] = {
    "dns": {
        "dns_query": [f"device{number}.example.org" for number in range(40)],
        "dns_qclass": [1, 32769],
        "dns_qtype": [1, 28, 12],
        "dns_rcode": [0, 3],
        "dns_AA": ["F", "T"],
        "dns_RD": ["T", "F"],
        "dns_RA": ["F", "T"],
        "dns_rejected": ["F", "T"],
    },
    "ssl": {
        "ssl_version": ["TLSv12", "TLSv13"],
        "ssl_cipher": ["TLS_AES_128_GCM_SHA256", "TLS_AES_256_GCM_SHA384"],
        "ssl_resumed": ["F", "T"],
        "ssl_established": ["T", "F"],
        "ssl_subject": ["-", "CN=hub.example.org", "CN=updates.example.org"],
        "ssl_issuer": ["-", "CN=Example CA"],
    },
    "http": {
        "http_trans_depth": ["1", "2"],
        "http_method": ["GET", "POST"],
        "http_uri": [f"/api/readings/{number}" for number in range(30)],
        "http_version": ["1.1"],
        "http_request_body_len": [0, 64, 256],
        "http_response_body_len": [0, 128, 1024],
        "http_status_code": [200, 404, 302],
        "http_user_agent": ["sensor-agent/2.1", "curl/8.5"],
        "http_orig_mime_types": ["-", "application/json"],
        "http_resp_mime_types": ["text/html", "application/json"],
    },
    "weird": {
        "missed_bytes": [0, 1, 1460],
        "weird_name": ["bad_TCP_checksum", "data_before_established"],
        "weird_addl": ["-", "12"],
        "weird_notice": ["F"],
    },
}


def make_demo(rows: int = 12_000, seed: int = 0) -> pd.DataFrame:
    """Make synthetic flows as an exporter would write them, labels and identifiers included.

    The columns are TON_IoT's, and the answer is known: `duration`, `src_bytes`, `dst_bytes`,
    `src_pkts` and `conn_state` are each needed to tell the classes in `type` apart.

    Parameters
    ----------
    rows : int, default=12000
        The number of flows, of which 8% repeat another.
    seed : int, default=0
        The same seed gives the same flows.

    Returns
    -------
    DataFrame
        One row for each flow, in 44 columns.

    See Also
    --------
    load_dataset : Reads labelled flows; `"demo"` stands for these.

    Examples
    --------
    >>> from ids_fs import make_demo
    >>> flows = make_demo(rows=500)
    >>> flows.shape
    (500, 44)
    >>> flows["type"].nunique()
    9
    """
    rng = np.random.default_rng(seed)
    kinds = pd.DataFrame(_TRAFFIC)
    ends = kinds["share"].cumsum() / kinds["share"].sum()
    order = rng.permutation(np.searchsorted(ends, (np.arange(rows) + 0.5) / rows))
    traffic = kinds.iloc[order].reset_index(drop=True)
    service = rng.choice(list(_PORTS), rows, p=[0.5, 0.25, 0.15, 0.1])
    flows = pd.DataFrame(
        _endpoints(traffic, service, rng)
        | _counters(traffic, rng)
        | _parsed(service, rng)
        | {"label": (traffic["label"] != "normal").astype(int), "type": traffic["label"]}
    )
    return _with_repeats(flows, order, rng)[list(builtin_profiles()["ton_iot"].columns)]


def _endpoints(traffic: pd.DataFrame, service: Any, rng: np.random.Generator) -> dict[str, Any]:
    rows = len(traffic)
    ports = pd.Series(service).map(_PORTS)
    return {
        "src_ip": rng.choice([f"192.0.2.{host}" for host in range(10, 50)], rows),
        "src_port": rng.integers(32768, 61000, rows),
        "dst_ip": rng.choice([f"198.51.100.{host}" for host in range(1, 13)], rows),
        "dst_port": np.where(traffic["label"] == SHORTCUT_CLASS, 8080, ports),
        "proto": np.where(service == "dns", "udp", "tcp"),
        "service": service,
    }


def _counters(traffic: pd.DataFrame, rng: np.random.Generator) -> dict[str, Any]:
    rows = len(traffic)

    def around(typical: Any, spread: float = _SPREAD) -> Floats:
        return np.asarray(typical * rng.lognormal(0, spread, rows))

    def count(typical: Any, spread: float = _SPREAD) -> Any:
        return np.ceil(around(typical, spread)).astype(int)

    sent, received = count(traffic["src_bytes"]), count(traffic["dst_bytes"])
    odd_state = rng.choice(["SF", "S0", "REJ", "RSTO", "OTH"], rows)
    return {
        "duration": around(traffic["duration"]).round(6),
        "src_bytes": sent,
        "dst_bytes": received,
        "conn_state": np.where(rng.random(rows) < 0.03, odd_state, traffic["conn_state"]),
        "src_pkts": count(traffic["src_pkts"]),
        "src_ip_bytes": sent + count(2 * sent, 1.5),
        "dst_pkts": count(received / 300, 1.5),
        "dst_ip_bytes": received + count(2 * received, 1.5),
    }


def _parsed(service: Any, rng: np.random.Generator) -> dict[str, Any]:
    columns = {}
    for parser, fields in _PARSED.items():
        seen: Mask = rng.random(len(service)) < 0.02 if parser == "weird" else service == parser
        for name, values in fields.items():
            odds = 1 / np.arange(1, len(values) + 1) ** 2
            drawn = rng.choice(values, len(service), p=odds / odds.sum())
            columns[name] = np.where(seen, drawn, "-" if isinstance(values[0], str) else 0)
    return columns


def _with_repeats(flows: pd.DataFrame, kinds: Any, rng: np.random.Generator) -> pd.DataFrame:
    """Overwrite some rows with copies of others of their kind, a few of them many times."""
    source = np.arange(len(flows))
    for kind in np.unique(kinds):
        members = np.flatnonzero(kinds == kind)
        copies = members[len(members) - int(_REPEATS * len(members)) :]
        source[copies] = members[(rng.random(len(copies)) ** 3 * len(copies)).astype(int)]
    return flows.iloc[source].reset_index(drop=True)
