"""Sends a parcel to the store. Every step can be repeated, so a result arrives exactly once."""

from mlflow.entities import Dataset, DatasetInput, InputTag, Metric, Param, RunTag

from ids_fs.tracking import schema
from ids_fs.tracking.outbox import Manifest, Parcel
from ids_fs.tracking.store import Store


def create_run(store: Store, manifest: Manifest) -> None:
    """Make the manifest's run in the store, and note its ids."""
    experiment_id = store.experiment_id(manifest.experiment)
    with store.explained(f"the experiment {manifest.experiment or experiment_id!r}"):
        run = store.client.create_run(experiment_id, manifest.started, manifest.tags)
        manifest.experiment_id, manifest.run_id = experiment_id, run.info.run_id


def send_values(store: Store, manifest: Manifest) -> None:
    """Send parameters, tags and metrics in one batch."""
    # The store takes a metric with the same time, step and value only once.
    store.client.log_batch(
        manifest.run_id,
        [Metric(key, value, manifest.ended, step) for key, value, step in manifest.metrics],
        [Param(*item) for item in manifest.params.items()],
        [RunTag(*item) for item in manifest.tags.items()],
        synchronous=True,
    )


def deliver(store: Store, parcel: Parcel, manifest: Manifest) -> None:
    """Upload a sealed parcel, mark its run complete, and only then remove it from disk."""
    store.check()
    with store.explained("the upload"):
        if not manifest.run_id:
            _find_or_create_run(store, manifest)
            parcel.seal(manifest)
        client, run_id = store.client, manifest.run_id
        send_values(store, manifest)
        if manifest.dataset:
            context = [InputTag("mlflow.data.context", "training")]
            client.log_inputs(run_id, [DatasetInput(Dataset(**manifest.dataset), context)])
        if any(parcel.artifacts.iterdir()):
            client.log_artifacts(run_id, str(parcel.artifacts))
        client.set_tag(run_id, schema.COMPLETE_TAG, schema.COMPLETE, synchronous=True)
        client.set_terminated(run_id, "FINISHED", manifest.ended)
        parcel.discard()


def _find_or_create_run(store: Store, manifest: Manifest) -> None:
    """An earlier attempt may have made the run and died before it could note the id."""
    made = store.client.search_runs(
        [store.experiment_id(manifest.experiment)],
        f"tags.`{schema.TICKET_TAG}` = '{manifest.tags[schema.TICKET_TAG]}'",
    )
    if made:
        manifest.experiment_id, manifest.run_id = made[0].info.experiment_id, made[0].info.run_id
    else:
        create_run(store, manifest)
