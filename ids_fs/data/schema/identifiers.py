"""Recognise columns that say who, where or when, rather than what a flow did.

A name decides alone only if it consists wholly of a role's words and neutral ones: `L4_DST_PORT`
does, `dst_host_same_src_port_rate` does not. Values decide for any name that does not speak of
behaviour.
"""

import re
from functools import lru_cache

import numpy as np
import pandas as pd

from ids_fs.arrays import Floats
from ids_fs.data import cells
from ids_fs.data.cells import Column
from ids_fs.data.reading.names import name_key
from ids_fs.data.schema.kinds import ADDRESS, Values
from ids_fs.data.schema.learning import Learned
from ids_fs.data.schema.profile import Role

RoleEvidence = tuple[Role, str]
"""A role, and the evidence for it."""

_SIDE = (
    "src|source|dst|dest|destination|orig|origin|originator|resp|responder|client|server|local|"
    "remote|sender|receiver|target|peer|from|to"
)
_NEUTRAL = (
    f"{_SIDE}|id|l|ip|ipv|tcp|udp|sctp|eth|ether|arp|wlan|transport|flow|frame|conn|connection|"
    "session|event|record|log|capture|packet|pkt|nat|post|xlate|raw|int|num|number|no|name|"
    "encoded|hash|of|the|ws|col|layers|bidirectional|in|out"
)
_TIME_UNITS = "utc|gmt|unix|relative|rel|at|[mun]?s|(?:milli|micro|nano|m|u|n)?sec(?:ond)?s?"


def _made_of(words: str, neutral: str = _NEUTRAL, whole: str = "$^") -> re.Pattern[str]:
    return re.compile(f"(?:{neutral}){{0,4}}(?:{words})(?:{neutral}|{words}){{0,4}}|{whole}")


_NAMES: dict[Role, re.Pattern[str]] = {
    "row_number": re.compile(
        "|unnamed|x?index|indexlevel|idx|id|no|nr|sno|pk|pkseqid|rownames?|"
        "(?:row|line|record|sample|frame|serial)(?:id|index|idx|no|nr|num|number)|row"
    ),
    "port": _made_of("(?:s|d|ds)?port|prt|(?:src|dst)pt", whole="[sd]pt?|(?:id)?(?:orig|resp)p"),
    "address": _made_of(
        "[sd]?(?:ip|addr|address|mac|oui)|host|device|sensor|bssid|ssid|nexthop|subnet|"
        "(?:src|dst)(?:as|asn|net)",
        whole=f"(?:ipv?|eth|arp)?(?:{_SIDE})(?<!target)|[sd]a|(?:id)?(?:orig|resp)h",
    ),
    "time": _made_of(
        "[sl]?time|timestamp|ts|date|epoch|start|end|begin|(?:first|last)(?:seen|switched)",
        f"{_NEUTRAL}|{_TIME_UNITS}|first|last|generated|created|received",
        whole="t[er]|first|last|year|month|day|hour|weekday|(?:day|hour)of(?:week|day)",
    ),
    "id": _made_of(
        "[fcug]?u?id|uuids?|stream",
        f"{_NEUTRAL}|community|parent|user|trans|transaction|tx|dns|icmp|vlan|run|trace|pcap",
        whole="seq|pcapcnt|(?:source|pcap|capture)file(?:name)?|filename|scenario",
    ),
}
_BEHAVIOUR = re.compile(
    r"count|cnt|bytes?|byts|octets|pkts|packets|rate|ratio|mean|avg|average|std|total|length|size|"
    r"entropy|unique|distinct|duration|delta|flag|proto|service|state|status|method|version|"
    r"window|jit|load|loss|idle|latency|interval|ttl|rtt|checksum|score|error|code|"
    r"history|cipher|mime|command|function|"
    r"\b(?:ct|n|nb|is|has|per|same|diff|min|max|sum|tot|var|len|dur|iat|win|tos|dscp|mss|app|"
    r"syn|ack|fin|rst|psh|urg|tcp|udp|icmp|arp|http|https|dns|tls|ssl|ssh|mqtt|bps|pps|dir)\b"
)
_FREE_TEXT = re.compile(
    r"\b(?:query|qname|rrname|ur[il]|agent|useragent|subject|issuer|payload|referr?er|host|"
    r"hostname|domain|sni|server name|qry name|user|username|password|cookie|email|path|filename|"
    r"msg|message|info|comment|description|notes?|topic|ja s?)$"
)
_ENDS_IN_PORT = re.compile(r"(?<!per )\b(?:src|dst|s|d)?port$")
_NUMBERED = re.compile(r"(?:column|col|field|feature|unnamed|[cfvx])?\d+")
_FRAME_ID = re.compile(r"(?:can|arbitration|arb|frame|message|msg)?id|(?:column)?\d+")
_CLOCK = r"\b\d{1,2}:\d\d:\d\d|^\d{1,2}:\d\d\b"
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = (
    rf"^(\d{{4}}[/.-]\d\d?[/.-]\d\d?|\d\d?[/-]\d\d?[/-]\d{{2,4}}|\d\d?\.\d\d?\.\d{{4}}|\d{{8}}t\d)"
    rf"|^(\w+,? )?(\d\d?[ -]{_MONTH}|{_MONTH} \d\d?)\b|^.{{0,20}}({_CLOCK}).{{0,30}}$"
)
_SERVICE_PORTS = (
    *(21, 22, 23, 25, 53, 67, 68, 80, 88, 110, 123, 135, 137, 138, 139, 143, 161, 389, 443, 445),
    *(502, 993, 1883, 1900, 3306, 3389, 5353, 5355, 5683, 6667, 8000, 8080, 8443, 8883),
)
_LEAST_ROWS = 30
"""Fewer values than this can follow any pattern by chance."""


@lru_cache(maxsize=256)
def words_of(name: str) -> str:
    """`L4_dstPort` as `l dst port`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()
    return " ".join(re.findall(r"[^\W\d_]+", spaced))


def speaks_of_behaviour(name: str) -> bool:
    return bool(_BEHAVIOUR.search(words_of(name)))


def recognise(name: str, learned: Learned, after_address: bool) -> RoleEvidence:
    """The role of a column that is not a label."""
    column, kind = learned.column, learned.format.kind
    if kind == "numeric":
        numbers = cells.as_numbers(column)
        if (blank := np.isnan(numbers)).any():
            numbers = numbers[~blank]
        if learned.format.base == 16 and (found := _among_hex(name, numbers)):
            return found
        if after_address and _NUMBERED.fullmatch(name_key(name)) and _may_be_ports(numbers):
            return "port", "its values and its place after an address"
        return _among_numbers(name, numbers) or ("numeric", "its values")
    values = Values.of(column)
    if found := _among_words(name, values):
        return found
    if kind == "presence":
        return "text", "its values"
    return ("text", "its name") if _FREE_TEXT.search(words_of(name)) else ("category", "its values")


def holds_epoch_times(numbers: Floats) -> bool:
    """Whether any duration is as long as the time since 1970, in milliseconds or less."""
    return bool((numbers > 8.8e11).any())


def only_rises(column: Column) -> bool:
    """Whether numbers rise from row to row, as a time does and as a sorted feature does."""
    if cells.is_text(column) or len(column) < _LEAST_ROWS:
        return False
    numbers = column.to_numpy()
    rises = all((np.diff(part) >= 0).all() for part in (numbers[:_LEAST_ROWS], numbers))
    return rises and bool(np.mean(np.diff(numbers) > 0) > 0.9)


def _named(name: str) -> Role | None:
    if name_key(name).isdigit() or words_of(name).startswith(("num ", "number of ")):
        return None
    key = words_of(name).replace(" ", "")
    return next((role for role, pattern in _NAMES.items() if pattern.fullmatch(key)), None)


def _among_words(name: str, values: Values) -> RoleEvidence | None:
    if values.share(ADDRESS) > 0.5:
        return "address", "its values"
    if values.share(_DATE) > 0.5:
        return "time", "its values"
    if values.share(r"^\d{1,5}/(tcp|udp)$|^(tcp|udp)/\d{1,5}$") > 0.5:
        return "port", "its values"
    if role := _named(name):
        return "id" if role == "row_number" else role, "its name"
    words = words_of(name).split()
    if not speaks_of_behaviour(name) and words[-1:] in (["id"], ["uid"], ["uuid"]):
        return "id", "its name"
    if (
        len(values.keys) > max(_LEAST_ROWS, 0.9 * values.words)
        and values.share(r"^[\w:+=-]+$") > 0.9
    ):
        return "id", "its values"
    return None


def _among_hex(name: str, numbers: Floats) -> RoleEvidence | None:
    """A CAN frame's id recurs and says what the frame is about. A token or a hash does not."""
    distinct = len(pd.unique(numbers))
    if numbers.max() >= 2**16 and distinct > max(_LEAST_ROWS, 0.9 * len(numbers)):
        return "id", "its values"
    return ("numeric", "its values") if _FRAME_ID.fullmatch(name_key(name)) else None


def _among_numbers(name: str, numbers: Floats) -> RoleEvidence | None:
    if not len(numbers):
        return None
    sample = np.ascontiguousarray(numbers[:: max(1, len(numbers) // 5000)])
    whole = bool((sample == np.round(sample)).all())
    if whole and counts_rows(numbers):
        return "row_number", "its values"
    role = _named(name)
    # `IPv4` or `end` with only 0 and 1 is a flag.
    is_flag = whole and numbers.min() >= 0 and numbers.max() <= 1
    if role and (not is_flag or re.search(_SIDE, name_key(name))):
        return (role, "its name") if whole or role != "row_number" else None
    if is_flag or len(numbers) < _LEAST_ROWS:
        return None
    # `http_port` speaks of behaviour too, so its values must leave no doubt.
    if whole and _ENDS_IN_PORT.search(words_of(name)) and _are_ports(sample, named=False):
        return "port", "its name and values"
    return _by_values(name, numbers, sample, whole)


def _by_values(name: str, numbers: Floats, sample: Floats, whole: bool) -> RoleEvidence | None:
    words = words_of(name)
    if speaks_of_behaviour(name) and not re.search(r"\b(?:time|timestamp|ts|epoch)$", words):
        return None
    if _are_epoch_times(sample[sample != 0]):
        return "time", "its values"
    if speaks_of_behaviour(name) or not whole:
        return None
    if re.search(r"\b(?:ip|addr|address|mac)\b", words) and np.median(sample) >= 2**24:
        return "address", "its name and values"
    if _are_private_addresses(sample):
        return "address", "its values"
    if _are_ports(sample, named=bool(re.search(r"\b(?:src|dst|s|d)?port\b", words))):
        return "port", "its values"
    if _never_repeat(numbers, sample):
        return "row_number", "its values, which never repeat"
    return ("id", "its name") if re.search(r"\bu?id$", words) else None


def counts_rows(numbers: Floats) -> bool:
    """Whether numbers count up by one, perhaps afresh in each file, or did before a shuffle."""
    if len(numbers) < _LEAST_ROWS:
        return False
    if np.ptp(numbers) == len(numbers) - 1 and len(np.unique(numbers)) == len(numbers):
        return True
    return bool(np.mean(np.diff(numbers[:20_000]) == 1) > 0.97)


def _never_repeat(numbers: Floats, sample: Floats) -> bool:
    """Whether whole numbers all differ, though they lie too close together to do so by chance."""
    expected_repeats = len(numbers) ** 2 / (2 * float(np.ptp(numbers)) + 2)
    return expected_repeats > 10 and all(len(pd.unique(n)) == len(n) for n in (sample, numbers))


def _are_epoch_times(numbers: Floats) -> bool:
    """Whether nearly all lie within a few years, between 1998 and 2040, in s, ms, µs or ns."""
    if len(numbers) < _LEAST_ROWS or np.mean(numbers > 8.8e8) < 0.9:
        return False
    low, high = np.quantile(numbers, [0.02, 0.98])
    return any(
        8.8e8 < low / unit < high / unit < min(2.2e9, low / unit + 3e8)
        for unit in (1, 1e3, 1e6, 1e9)
    )


def _are_private_addresses(numbers: Floats) -> bool:
    networks = numbers // 2**16
    private = (networks == 0xC0A8) | (networks // 16 == 0xAC1) | (networks // 256 == 10)
    return bool(private.mean() > 0.3 and numbers.max() < 2**32 and np.mean(numbers >= 2**24) > 0.9)


def _may_be_ports(numbers: Floats) -> bool:
    """Whether numbers are mostly services or high ports, as sizes and counts are not."""
    if not len(numbers) or numbers.min() < -1 or numbers.max() > 65535 or (numbers % 1).any():
        return False
    likely = (numbers >= 1024) | np.isin(numbers, _SERVICE_PORTS)
    return bool(likely.sum() > 0.8 * (numbers > 0).sum())


def _are_ports(numbers: Floats, named: bool) -> bool:
    if numbers.min() < -1 or numbers.max() > 65535:
        return False
    service = np.isin(numbers.astype(np.int32), _SERVICE_PORTS)
    if named:
        return bool(service.mean() > 0.3 or numbers.max() >= 1024)
    odd = np.mean(~service & (numbers > 0) & (numbers < 1024))
    services = np.unique(numbers[service])
    if service.mean() > 0.4 and odd < 0.1:
        return len(services) > 1 and bool(services.max() >= 443 or len(services) > 2)
    ephemeral = numbers[numbers >= 32768]
    varied = len(np.unique(ephemeral)) > min(500, len(numbers) / 5)
    # Evenly spread 16-bit numbers, such as checksums, neither avoid low values nor favour services.
    uneven = odd < 0.008 or service.mean() > 0.02
    return bool(uneven and varied and len(ephemeral) > 0.4 * len(numbers))
