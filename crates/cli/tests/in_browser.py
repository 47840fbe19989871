"""Uses the reports in Chromium, as a person would. The Rust tests beside it run it."""

import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Page, sync_playwright


def review(page: Page, labels: str) -> None:
    """Reviews the findings by mouse and keyboard, and saves the labels."""
    rows = page.locator("#findings tbody tr")
    assert page.locator("img, header b").count() == 0, "names from the file became markup"
    assert "<b>first.csv" in page.inner_text("header")

    by_length = page.get_by_role("button", name="Length (mm)")
    by_length.click()
    by_length.click()
    lengths = [float(row.locator("td").nth(2).inner_text()) for row in rows.all()]
    assert lengths == sorted(lengths, reverse=True)

    whole = page.locator("#trace").screenshot()
    rows.first.focus()
    assert page.locator("#trace").screenshot() != whole, "the trace didn't zoom to the finding"
    for length in lengths[:-1]:
        page.keyboard.press("Enter")
        page.keyboard.type('=joint, "old"' if length > 800 else "damage")
        page.keyboard.press("Enter")
        page.keyboard.press("ArrowDown")
    rows.last.get_by_role("button", name="Reject").click()
    assert page.inner_text("#reviewed") == f"{len(lengths)} of {len(lengths)} reviewed"

    page.get_by_label("Raw").check()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download labels").click()
    assert download.value.suggested_filename.endswith("first.labels.csv")
    download.value.save_as(labels)


def changes(page: Page) -> None:
    """Reads the comparison of a simulated belt with its later run, under the example's rules."""
    assert page.locator("img, header b").count() == 0, "names from the files became markup"
    statuses = page.locator("#changes td:nth-child(2)").all_inner_texts()
    assert statuses[:4] == ["new", "grown", "grown", "grown"] and statuses[-1] == "unchanged"
    assert page.locator("#traces rect").count() == len(statuses) - statuses.count("unchanged")
    for line in ["#traces path.base", "#traces path.new", "#changes polyline.new"]:
        box = page.locator(line).first.bounding_box()
        assert box and box["width"] > 150 and box["height"] > 15, line
    assert "after splice" in page.inner_text("#changes")
    assert "±" in page.get_by_role("table", name="Splices").inner_text()
    limits = page.get_by_role("table", name="Limits").inner_text()
    assert "limit reached" in limits and "<img src=x>" in limits


def main(check: str, report: str, *rest: str) -> None:
    complaints: list[str] = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(offline=True)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.message))
        page.goto(Path(report).resolve().as_uri())
        checks: dict[str, Callable[..., None]] = {"review": review, "changes": changes}
        checks[check](page, *rest)
        browser.close()
    assert not complaints, complaints


if __name__ == "__main__":
    main(*sys.argv[1:])
