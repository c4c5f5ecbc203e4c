"""What is planted in the synthetic flows of `make_demo`."""

from ids_fs.data.demo import _PARSED

INFORMATIVE = ("duration", "src_bytes", "dst_bytes", "conn_state", "src_pkts")
REDUNDANT = ("src_ip_bytes", "dst_pkts", "dst_ip_bytes")
RARE_CLASS = "mitm"
SHORTCUT_COLUMN = "dst_port"
NOISE = ("proto", "service", *(name for columns in _PARSED.values() for name in columns))
