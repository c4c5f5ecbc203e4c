"""What can go wrong with the store. No message holds a password."""

from ids_fs.errors import InputError


class StoreError(InputError):
    """The store refused a request, or could not be used."""


class StoreUnreachable(StoreError):
    """The store gave no answer."""


class NotUploaded(StoreError):
    """A finished result did not reach the store, and waits on disk for `ids-fs upload`."""
