"""Uses the reports in Chromium, as a person would. The Rust tests beside it run it."""

import csv
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Page, ViewportSize, expect, sync_playwright

TABLET: ViewportSize = {"width": 768, "height": 1024}


def save(page: Page, path: str) -> list[dict[str, str]]:
    with page.expect_download() as download:
        page.get_by_role("button", name="Save the review").click()
    assert download.value.suggested_filename.endswith(path.split(">")[-1])
    download.value.save_as(path)
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def fits(page: Page) -> bool:
    return bool(page.evaluate("document.documentElement.scrollWidth <= innerWidth"))


def review(page: Page, labels: str) -> None:
    """Names a belt's findings by keyboard, merges two, and saves the labels."""
    rows = page.locator("#findings tbody tr")
    assert page.locator("img, header p b").count() == 0, "names from the file became markup"
    assert "<b>first.csv" in page.inner_text("header")

    page.get_by_role("columnheader", name="Place").click()
    places = [
        [float(at) for at in row.locator("td").nth(1).inner_text().split()[0:3:2]]
        for row in rows.all()
    ]
    assert places == sorted(places)
    whole = page.locator("#trace").screenshot()
    rows.first.click()
    assert page.locator("#trace").screenshot() != whole, "the trace didn't zoom to the finding"
    for start, end in places:
        page.keyboard.press("Enter")
        page.keyboard.type('=joint, "old"' if end - start > 0.8 else "damage")
        page.keyboard.press("Enter")
    assert page.inner_text("#reviewed") == f"{len(places)} of {len(places)} reviewed"

    merged = next(at for at, (_, end) in enumerate(places) if end - places[at][0] > 0.8)
    rows.nth(merged).click()
    page.keyboard.press("m")
    page.reload()
    assert rows.count() == len(places) - 1
    rows.filter(has_text="merged").click()
    page.keyboard.press("u")
    assert rows.count() == len(places)
    page.get_by_role("columnheader", name="Place").click()
    for at in (merged, merged + 1):
        rows.nth(at).click()
        page.get_by_label("Class").fill(
            '=joint, "old"' if places[at][1] - places[at][0] > 0.8 else "damage"
        )
        page.get_by_role("button", name="Confirm").click()
    rows.nth(min(range(len(places)), key=lambda at: places[at][1] - places[at][0])).click()
    page.keyboard.press("x")
    page.get_by_label("Raw").check()
    save(page, labels)


def verdict(page: Page, program: str) -> None:
    """Reviews a rope that passes until a count of its worst finding is typed, and runs the command that the page gives."""
    rows, limits = page.locator("#findings tbody tr"), page.get_by_role("table", name="Limits")
    assert "below limit" in limits.inner_text() and "4_wires" in rows.first.inner_text()
    page.get_by_label("Asset").fill('Shaft "2"; </style>')
    page.get_by_label("Comment").fill("=seen, twice")
    page.keyboard.press("Tab")
    expect(limits).to_be_visible()

    page.get_by_role("spinbutton", name="Broken").fill("30")
    page.get_by_role("button", name="Confirm").click()
    assert "30_wires" in rows.first.inner_text() and "corrected" in rows.first.inner_text()
    page.get_by_role("button", name="Confirm").click()
    page.get_by_role("button", name="Reject").click()
    page.get_by_role("button", name="Add a finding").click()
    page.get_by_label("Place", exact=True).fill("0.3")
    page.get_by_label("Class").fill("2 Wires")
    page.keyboard.press("Enter")
    shown = sorted(rows.all_inner_texts())

    page.reload()
    assert sorted(rows.all_inner_texts()) == shown
    for is_printed in (True, False):
        page.emulate_media(media="print" if is_printed else "screen")
        assert "below limit" not in page.inner_text("body") and "No verdict" in page.inner_text(
            "body"
        )
    assert 'Shaft "2"; </style>' in page.inner_text(".signature")
    saved = save(page, "run.labels.csv")
    assert sorted(row["review"] for row in saved if row["class"]) == [
        "added",
        "confirmed",
        "corrected",
        "rejected",
    ]
    assert all(row["model_class"] for row in saved if row["review"] == "open")

    # On another machine, nothing is kept.
    page.evaluate("localStorage.clear()")
    page.reload()
    expect(limits).to_be_visible()
    Path("other.csv").write_text(
        Path("run.labels.csv").read_text().replace(saved[0]["recording_sha256"], "0abc")
    )
    page.locator("#file").set_input_files("other.csv")
    expect(page.get_by_role("alert")).to_contain_text("another recording")
    page.locator("#file").set_input_files("run.labels.csv")
    expect(limits).to_be_hidden()
    assert sorted(rows.all_inner_texts()) == shown and save(page, "run.labels.csv") == saved

    path = f"{Path(program).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        page.inner_text("pre"), shell=True, env={"PATH": path}, capture_output=True, check=False
    )
    assert done.returncode == 1, done.stderr
    for _ in ("with what the browser has kept", "and without"):
        page.reload()
        assert "limit reached" in limits.inner_text() and "=seen, twice" in rows.first.inner_text()
        assert page.inner_text("#reviewed").startswith("4 of") and rows.count() == len(shown)
        expect(page.get_by_label("Asset")).to_have_value('Shaft "2"; </style>')
        page.evaluate("localStorage.clear()")
    page.get_by_role("button", name="Undo").click()
    expect(limits).to_be_hidden()


def tablet(page: Page, _: str) -> None:
    """By touch, the trace and the chosen finding are in view together, and nothing runs off the side."""
    rows = page.locator("#findings tbody tr")
    for size in (TABLET, ViewportSize(width=TABLET["height"], height=TABLET["width"])):
        page.set_viewport_size(size)
        page.evaluate("document.querySelector('#desk').scrollIntoView()")
        rows.nth(1).tap()
        page.get_by_role("button", name="Reject").tap()
        assert "rejected" in rows.nth(1).inner_text() and fits(page)
        for part in ("#trace", "#signal", "#confirm", "tr[aria-current]"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)


def history(page: Page) -> None:
    """Reads the history of a simulated rope, on which one defect grows and more come."""
    assert page.locator("i").count() == 0, "a rule's name became markup"
    assert "would be reached between" in page.get_by_role("table", name="Trends").inner_text()
    assert page.locator(".band").count() == 1 and page.locator(
        ".growing text"
    ).all_text_contents() == ["D1"]
    box = page.locator(".value polyline").bounding_box()
    assert box and box["width"] > 150 and box["height"] > 15
    page.set_viewport_size(TABLET)
    assert fits(page)


def changes(page: Page) -> None:
    """Reads the comparison of a simulated belt with its later run, under the example's rules."""
    assert page.locator("img, header p b").count() == 0, "names from the files became markup"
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
        page = browser.new_page(offline=True, has_touch=check == "tablet")
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.message))
        page.goto(Path(report).resolve().as_uri())
        checks: list[Callable[..., None]] = [review, verdict, tablet, changes, history]
        next(it for it in checks if it.__name__ == check)(page, *rest)
        browser.close()
    assert not complaints, complaints


if __name__ == "__main__":
    main(*sys.argv[1:])
