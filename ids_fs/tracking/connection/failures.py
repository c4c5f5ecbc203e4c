"""Says why a request to the tracking store failed, and what to do about it."""

from collections.abc import Iterator

import requests
from mlflow.exceptions import MlflowException
from requests.exceptions import RetryError

from ids_fs.tracking.connection import sqlite
from ids_fs.tracking.errors import StoreError, StoreUnreachable
from ids_fs.tracking.redaction import redact

UNAVAILABLE = (503, 504)


def explain(address: str, error: Exception, subject: str, artifacts: bool) -> StoreError:
    status = _status(error)
    if status == 401:
        return StoreError(
            f"The tracking server at {address} refused the login. "
            "Set MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD."
        )
    if status == 403:
        return StoreError(
            f"The tracking server at {address} denied access to {subject}. Ask for "
            "permission or name your own --experiment; if all is denied, the server's "
            "--allowed-hosts lacks this address."
        )
    # MLflow reports the next two as if the store had gone.
    if fault := next(filter(sqlite.is_lasting_fault, _causes(error)), None):
        return StoreError(
            f"The tracking store at {address} failed on {subject}: {fault}. Make its "
            "folder writable and give it room, or set MLFLOW_TRACKING_URI to another store."
        )
    if artifacts and any(isinstance(cause, RetryError) for cause in _causes(error)):
        return StoreError(
            f"The tracking server at {address} keeps failing on {subject}. Its log says "
            "why, such as a missing bucket or driver, or a full disk."
        )
    if status in UNAVAILABLE or is_silence(error):
        return StoreUnreachable(
            f"The tracking store at {address} does not answer. "
            "Start it, or correct MLFLOW_TRACKING_URI."
        )
    if isinstance(error, ImportError):
        return StoreError(
            f"The tracking store at {address} needs the driver {error.name} for "
            f"{subject}. Install it on this machine."
        )
    reason = redact(str(error)).partition("\n")[0][:500]
    return StoreError(f"The tracking store at {address} failed on {subject}: {reason}")


def comes_from_store(error: Exception) -> bool:
    from_database = type(error).__module__.startswith(("sqlalchemy", "sqlite3"))
    return from_database or isinstance(error, MlflowException | OSError | ImportError)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__


def _status(error: Exception) -> int | None:
    if isinstance(error, MlflowException):
        return int(error.get_http_status_code())
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return error.response.status_code
    return None


def is_silence(error: Exception) -> bool:
    silences = (
        TimeoutError,
        requests.ConnectionError,
        requests.Timeout,
        RetryError,
    )
    causes = list(_causes(error))
    bad_certificate = any(isinstance(cause, requests.exceptions.SSLError) for cause in causes)
    return not bad_certificate and any(isinstance(cause, silences) for cause in causes)
