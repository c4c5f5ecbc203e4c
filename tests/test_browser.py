"""What a colleague sees in the MLflow UI."""

import shutil

import pytest

from tests.commands import all_runs, invoke_json

pytestmark = pytest.mark.integration

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture
def page(tracking_server):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(viewport={"width": 1500, "height": 1000})
        page.set_default_timeout(90_000)
        page.route(lambda url: not url.startswith(tracking_server.url), lambda route: route.abort())
        yield page
        browser.close()


def test_a_study_can_be_browsed_and_compared(tracking_server, page, monkeypatch, tmp_path):
    from ids_fs.tracking.store import connect

    monkeypatch.setenv("MLFLOW_TRACKING_URI", tracking_server.url)
    study = tmp_path / "study.yaml"
    study.write_text(
        "name: browse\n"
        "steps: {full: {selector: all}, wrapper: {selector: nsga2, generations: 2}}\n"
        "comparisons: [{title: Both, steps: [full, wrapper], baseline: full}]\n"
    )
    invoke_json("study", study, "--jobs", 1)
    store = connect()
    runs = {run.data.tags.get("ids_fs.selector"): run.info for run in all_runs(store)}
    full, wrapper = runs["all"], runs["nsga2"]

    page.goto(store.compare_url([full.experiment_id], [full.run_id, wrapper.run_id]))
    for text in (full.run_name, wrapper.run_name, "balanced_accuracy"):
        page.get_by_text(text).first.wait_for()

    page.goto(store.run_url(wrapper.experiment_id, wrapper.run_id))
    page.get_by_role("tab", name="Artifacts").click()
    page.get_by_text("pareto_front.png").first.click()
    page.wait_for_function("[...document.images].some(image => image.naturalWidth > 600)")
    page.screenshot(path=tmp_path / "front.png")

    page.get_by_text("report.html").first.click()
    report = page.frame_locator("iframe")
    report.get_by_text("mitm").first.wait_for()
    widths = report.locator("img").evaluate_all("images => images.map(each => each.naturalWidth)")
    page.screenshot(path=tmp_path / "report.png")
    assert len(widths) >= 3
    assert all(widths)
