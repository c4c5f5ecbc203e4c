"""The connection to the tracking store, checked before any work starts."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

import mlflow
import requests
from mlflow import MlflowClient
from mlflow.entities import RunStatus
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repo import ArtifactRepository
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository
from mlflow.store.tracking.rest_store import RestStore
from mlflow.utils.credentials import get_default_host_creds
from sqlalchemy import NullPool, create_engine

from ids_fs.errors import InputError
from ids_fs.platforms import command_line
from ids_fs.tracking import links, schema
from ids_fs.tracking.connection import sqlite
from ids_fs.tracking.connection.address import parse_address
from ids_fs.tracking.connection.failures import UNAVAILABLE, comes_from_store, explain, is_silence
from ids_fs.tracking.connection.relocation import follow_move
from ids_fs.tracking.connection.waiting import HEALTH_SECONDS, first_answer_seconds, in_thread
from ids_fs.tracking.errors import StoreError

T = TypeVar("T")

DEFAULT_PORT = 5000
_DATABASES = ("postgresql", "mysql", "mssql")


class Store:
    def __init__(self, uri: str) -> None:
        self._address = parse_address(uri, "MLFLOW_TRACKING_URI")
        self.address = self._address.shown
        """The URI without its credentials, which only MLflow gets."""

    @cached_property
    def client(self) -> MlflowClient:
        registry = parse_address(os.environ.get("MLFLOW_REGISTRY_URI", ""), "MLFLOW_REGISTRY_URI")
        return MlflowClient(self._address.with_login, registry.with_login or None)

    @cached_property
    def server(self) -> RestStore:
        """A server's own interface, for what the client does not offer as we need it."""
        return RestStore(partial(get_default_host_creds, self._address.with_login))

    def repository(self, location: str) -> ArtifactRepository:
        """MLflow's access to the files at an artifact location, with this store's login."""
        return get_artifact_repository(location, self._address.with_login)

    @cached_property
    def database(self) -> Path | None:
        """The file of a SQLite store."""
        return sqlite.database_file(self.address)

    @property
    def is_server(self) -> bool:
        return self.address.startswith(("http://", "https://"))

    @property
    def ui_command(self) -> str | None:
        """What makes the links work, where no server is running already."""
        if self.is_server:
            return None
        if self.database == Path("mlflow.db").absolute():
            return "mlflow ui"
        return command_line("mlflow", "ui", "--backend-store-uri", self.address)

    def run_url(self, experiment_id: str, run_id: str, artifact: str | None = None) -> str:
        """The run's page, or one artifact's. It is for printing: a local UI may move."""
        return f"{self._ui}/{links.run_page(experiment_id, run_id, artifact)}"

    @property
    def _ui(self) -> str:
        """A local UI is where `mlflow ui` would start it from this shell."""
        port = os.environ.get("MLFLOW_PORT") or DEFAULT_PORT
        return self.address if self.is_server else f"http://127.0.0.1:{port}"

    def check(self) -> None:
        """Raise `StoreError` unless the store answers and accepts the login."""
        # Only a sign of life has a deadline: a result should wait for a busy server.
        with self.explained():
            if self.address.startswith(_DATABASES):
                in_thread(self._open_database, HEALTH_SECONDS)
            if self.is_server and not in_thread(self._answers_health_check, HEALTH_SECONDS):
                in_thread(self._read_anything, first_answer_seconds())
            else:
                self.request("this request", self._read_anything)

    def experiment_id(self, name: str | None) -> str:
        """Find or make an experiment: the named one, else that of MLflow's variables, else ours."""
        if not name and (chosen := os.environ.get("MLFLOW_EXPERIMENT_ID")):
            return chosen
        name = name or os.environ.get("MLFLOW_EXPERIMENT_NAME") or schema.DEFAULT_EXPERIMENT
        experiment = self.request(f"the experiment {name!r}", self._ensure_experiment, name)
        if experiment.lifecycle_stage != "active":
            raise StoreError(
                f"The experiment {name!r} was deleted. Name another with --experiment, or run "
                f"`mlflow experiments restore -x {experiment.experiment_id}`."
            )
        return str(experiment.experiment_id)

    def experiment_name(self, experiment_id: str) -> str:
        return str(self.request("the experiment", self.client.get_experiment, experiment_id).name)

    def set_tag(self, run_id: str, key: str, value: str) -> None:
        self.request(f"the run {run_id}", self.client.set_tag, run_id, key, value, True)

    def end_run(self, run_id: str, status: str, ended: int) -> None:
        if self.is_server:  # MLflow's client would print the run's link, with the URI's password.
            self.server.update_run_info(run_id, RunStatus.from_string(status), ended, None)
        else:
            self.client.set_terminated(run_id, status, ended)

    def request(self, subject: str, call: Callable[..., T], *args: Any) -> T:
        """Make a call that uses the client, and explain its failure.

        With SQLite, Ctrl-C waits for the call's end: an interrupted statement would keep the
        database's lock, and the run could not be marked KILLED.
        """
        with self.explained(subject):
            return (
                in_thread(partial(call, *args))
                if self.address.startswith("sqlite")
                else call(*args)
            )

    @contextmanager
    def explained(
        self, subject: str = "this request", *, artifacts: bool = False
    ) -> Iterator[None]:
        """Turn a failed request about `subject` into a `StoreError` that names cause and cure.

        The drivers for `artifacts` have errors of their own, so there every error counts.
        """
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            if not (artifacts or comes_from_store(error)):
                raise
            raise explain(self.address, error, subject, artifacts) from None

    def _ensure_experiment(self, name: str) -> Any:
        if experiment := self.client.get_experiment_by_name(name):
            return experiment
        # MLflow would put artifacts under the working directory, which may be a temporary clone.
        database = self.database
        location = (database.parent / sqlite.OWN_ARTIFACTS).as_uri() if database else None
        try:
            return self.client.get_experiment(self.client.create_experiment(name, location))
        except MlflowException:
            if made_meanwhile := self.client.get_experiment_by_name(name):
                return made_meanwhile
            raise

    def _read_anything(self) -> None:
        self.client.search_experiments(max_results=1)

    def _answers_health_check(self) -> bool:
        """A failure is not final, since only MLflow's own request has the user's TLS settings."""
        try:
            health = requests.get(f"{self.address}/health", timeout=HEALTH_SECONDS + 1)
        except requests.RequestException as error:
            return not is_silence(error)
        return health.status_code not in UNAVAILABLE

    def _open_database(self) -> None:
        create_engine(self._address.with_login, poolclass=NullPool).connect().close()


def chosen_uri() -> str | None:
    """The store that the user named, if any."""
    return mlflow.get_tracking_uri() if mlflow.is_tracking_uri_set() else None


def connect(uri: str | None = None) -> Store:
    """Open the store that MLflow's settings name, creating it if it is a new SQLite file."""
    uri = (uri or mlflow.get_tracking_uri()).strip()
    database = sqlite.database_file(uri)
    store = Store(sqlite.uri_of(database, like=uri) if database else uri)
    if database is not None:
        with store.explained("creating it"):
            sqlite.create_if_missing(database)
    if store.is_server:
        _check_token()
        with store.explained():
            in_thread(store.check, first_answer_seconds())
    else:
        store.check()
    if database is not None:
        store.request("following its move", follow_move, database)
    return store


def _check_token() -> None:
    """The error for a header that cannot be sent would quote it."""
    token = os.environ.get("MLFLOW_TRACKING_TOKEN", "")
    if not (token.isascii() and token.isprintable()):
        raise StoreError(
            "MLFLOW_TRACKING_TOKEN holds a line break, or another character that cannot be sent. "
            "Set it again without that."
        )
