"""Refuse a profile that names columns or labels which the data does not have."""

from ids_fs.config import DataOptions
from ids_fs.config.base import did_you_mean
from ids_fs.data.labels import classes
from ids_fs.data.labels.labelling import Labels
from ids_fs.data.reading.names import listing, match_names
from ids_fs.data.reading.table import Table
from ids_fs.data.schema.costs import FREE_TIER, matching
from ids_fs.data.schema.profile import Profile, builtin_profiles
from ids_fs.errors import InputError


def check_profile_columns(profile: Profile, table: Table) -> None:
    """A misspelt name in a profile would let the column that it meant become a feature."""
    if profile in builtin_profiles().values():
        if not profile.roles_of(table.columns):
            raise InputError(f"{table.name} has no column of {profile.name}. Change --profile.")
        return
    where = f"The profile {profile.name}"
    for name in filter(None, [profile.target, *(n for ns in profile.roles.values() for n in ns)]):
        table.find(name, where)
    for pattern in (pattern for tier in profile.tiers.values() for pattern in tier.columns):
        if not matching(pattern, table.columns):
            table.find(pattern, where)
    for name, tier in profile.tiers.items():
        if not tier.columns and name != FREE_TIER:
            raise InputError(f"{where} gives the tier {name!r} no columns. List them.")
    if profile.columns and not match_names(profile.columns, table.columns):
        raise InputError(
            f"{where} lists {len(profile.columns)} columns, which do not fit the "
            f"{len(table.columns)} of {table.name}: {listing(table.columns)}. Correct them."
        )


def check_profile_labels(profile: Profile, labels: Labels, options: DataOptions) -> None:
    """A misspelt label in a user's profile would stay a class of its own, or count as an attack."""
    for name in () if options.benign else profile.benign:
        if not classes.fitting(name, labels.names):
            raise InputError(
                f"The profile {profile.name} calls {name!r} benign, which is not among the "
                f"classes: {listing(labels.names)}. Correct it."
            )
    if profile.blank_label and not labels.blank:
        raise InputError(
            f"The profile {profile.name} has a blank_label, but no label is blank. Remove it."
        )
    written = [*labels.written, *filter(None, [profile.blank_label])]
    for entry in (e for name, listed in profile.classes.items() for e in listed or [name]):
        if not classes.fitting(entry, written):
            raise InputError(
                f"The classes of the profile {profile.name} list {entry!r}, which matches no "
                f"label: {listing(written)}. Correct or remove it.{did_you_mean(entry, written)}"
            )
