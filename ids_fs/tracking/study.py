"""What a study stores beside its runs, and how it finds runs to reuse."""

from ids_fs.tracking import schema
from ids_fs.tracking.errors import StoreError
from ids_fs.tracking.reader import RunRecord, search_runs
from ids_fs.tracking.reader_artifacts import local_folder
from ids_fs.tracking.store import Store
from ids_fs.tracking.writer import OpenRun
from ids_fs.version import VERSION

SUMMARY = "study.json"


def whole_runs(store: Store, data_hash: str) -> dict[tuple[str, str, bool], RunRecord]:
    """This version's runs on some data, by config hash, files hash and the need for a model.

    The oldest wins, so that the runs which took its subset stay reusable too.
    """
    tags = {schema.DATA_HASH_TAG: data_hash, schema.VERSION_TAG: VERSION}
    where = " AND ".join(f"tags.`{name}` = '{value}'" for name, value in tags.items())
    found: dict[tuple[str, str, bool], RunRecord] = {}
    for run in search_runs(store, where=where):
        if not run.flaw:
            hashes = (
                run.tags.get(schema.CONFIG_HASH_TAG, ""),
                run.tags.get(schema.FILES_HASH_TAG, ""),
            )
            lost = schema.MODEL in schema.missing_parts(run.tags)
            for model in {False, run.options.get("log_model") == "true" and not lost}:
                found.setdefault((*hashes, model), run)
    return found


def read_artifact(store: Store, run_id: str, name: str) -> bytes | None:
    """One file of a run, or None if the run lacks it."""
    try:
        with store.downloaded(run_id, name) as file:
            return file.read_bytes()
    except StoreError:
        store.check()  # A store that has gone is another matter.
        return None


def upload_unfinished(run: OpenRun) -> None:
    """Send a study's files without marking it complete, since some of its runs failed."""
    with run.store.explained("the upload"):
        run.store.client.log_artifacts(run.run_id, str(run.folder))


def report_address(run: OpenRun) -> str:
    """The report's file where the artifacts are on this machine, and else its link."""
    with run.store.explained(f"the run {run.run_id}"):
        folder = local_folder(run.store.client.get_run(run.run_id).info.artifact_uri)
    link = run.store.run_url(run.experiment_id, run.run_id, schema.REPORT)
    return str(folder / schema.REPORT) if folder else link
