"""The package against the command, on simulated recordings."""

import datetime
import json
import pickle
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas
import pytest
from pandas.testing import assert_frame_equal

import cordscan

ASSETS = Path(__file__).parents[2] / "cli/assets"
pytestmark = pytest.mark.filterwarnings("ignore:.*(too few|no label|matched no event)")


@pytest.fixture(scope="module")
def simulated(tmp_path_factory, command):
    folder = tmp_path_factory.mktemp("simulated")
    for name, flags in {
        "belt": "belt --length 60m",
        "later": "belt --length 60m --later",
        "rope": "rope --length 30m --sized",
    }.items():
        command("simulate", *flags.split(), "--out", folder / f"{name}.csv")
    command("train", "belt.csv", "--out", "belt.model", cwd=folder)
    return folder


@pytest.fixture(autouse=True)
def folder(simulated, tmp_path, monkeypatch):
    shutil.copytree(simulated, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    yield
    plt.close("all")


def table(name):
    return pandas.read_csv(name, comment="#")


def without_names(record):
    """All but what its recordings were called."""
    if isinstance(record, dict):
        return {key: without_names(value) for key, value in record.items() if key != "file"}
    return record


def test_an_array_has_the_findings_of_its_file(command):
    samples = table("belt.csv").to_numpy()[:, 1:].astype(np.float32)
    samples[20_000:20_500, 3] = np.nan
    np.save("run.npy", samples)
    expected = json.loads(
        command("inspect", "run.npy", "--spacing", "2mm", "--json", "--findings", "found.csv")
    )
    assert len(expected["findings"]) > 10 and expected["not_assessed"]

    masked = np.ma.masked_array(np.nan_to_num(samples), np.isnan(samples))
    for array in (
        samples,
        samples.astype(np.float64, order="F"),
        samples.T,
        masked,
        pandas.DataFrame(samples),
        "run.npy",
    ):
        result = cordscan.inspect(array, spacing="2mm")
        assert without_names(result.record) == without_names(expected)
    assert_frame_equal(result.findings.fillna(-1), table("found.csv").fillna(-1), check_dtype=False)
    assert set(result.not_assessed) == set(expected["not_assessed"][0])
    result.save_findings("ours.csv")
    assert Path("ours.csv").read_bytes() == Path("found.csv").read_bytes()


def test_a_frame_is_read_as_its_file_is(command):
    expected = without_names(
        json.loads(command("inspect", "belt.csv", "--model", "belt.model", "--json"))
    )
    frame = table("belt.csv")
    for given in (
        frame,
        frame.set_index(frame.columns[0]),
        frame.assign(status="ok"),
        frame.convert_dtypes(),
        cordscan.read("belt.csv"),
    ):
        assert (
            without_names(cordscan.inspect(given, model="belt.model", traces=False).record)
            == expected
        )
    assert cordscan.inspect(given).simulated and not cordscan.inspect(frame).simulated


@pytest.mark.parametrize("axis", [{}, {"spacing": "1mm"}, {"rate": 500}])
def test_what_read_gives_is_inspected_as_its_file_and_a_part_keeps_its_place(axis):
    np.save("run.npy", table("belt.csv").to_numpy()[:20_000, 1:])
    frame, expected = cordscan.read("run.npy", **axis), cordscan.inspect("run.npy", **axis).findings
    assert_frame_equal(cordscan.inspect(frame).findings, expected)
    if "spacing" in axis:
        part = cordscan.inspect(frame.iloc[5000::2]).findings
        strongest = [it.start_m[it.snr.idxmax()] for it in (part, expected)]
        assert strongest[0] == pytest.approx(strongest[1], abs=0.1)


def test_dates_place_the_rows_and_dropped_rows_are_not_assessed():
    frame = table("belt.csv").iloc[:30_000, 1:]
    stamped = frame.set_index(
        pandas.date_range("2026-03-01", periods=len(frame), freq="2ms", tz="UTC")
    )
    by_dates, by_spacing = (
        cordscan.inspect(stamped, speed="1m/s"),
        cordscan.inspect(frame, spacing="2mm"),
    )
    np.testing.assert_allclose(by_dates.findings.start_m, by_spacing.findings.start_m, atol=0.01)
    assert by_spacing.not_assessed.empty
    assert (
        10_000
        in cordscan.inspect(
            frame.drop(range(10_000, 10_400)), spacing="2mm"
        ).not_assessed.start_sample.values
    )


def test_models_and_profiles_are_the_commands(command):
    cordscan.train("belt.csv").save("ours.model")
    assert Path("ours.model").read_bytes() == Path("belt.model").read_bytes()
    from_frames = cordscan.train([table("belt.csv")], [table("belt.labels.csv")])
    results = [
        cordscan.inspect("later.csv", model=it)
        for it in (from_frames, cordscan.Model.open("belt.model"))
    ]
    assert_frame_equal(results[0].findings, results[1].findings)

    profile = ASSETS / "rope-profile.toml"
    command(
        "calibrate", "rope.csv", "--profile", profile, "--date", "2026-03-01", "--out", "rope.toml"
    )
    cordscan.calibrate("rope.csv", profile=profile, date=datetime.date(2026, 3, 1)).save(
        "ours.toml"
    )
    assert Path("ours.toml").read_text() == Path("rope.toml").read_text()
    calibrated = cordscan.calibrate(table("rope.csv"), table("rope.labels.csv"), profile=profile)
    expected = json.loads(command("inspect", "rope.csv", "--profile", "rope.toml", "--json"))
    measured = cordscan.inspect(cordscan.read("rope.csv", profile=profile), profile=calibrated)
    assert (
        without_names(measured.record) == without_names(expected)
        and measured.findings.broken.sum() > 0
    )


def test_a_table_trains_and_predicts():
    frame = pandas.DataFrame(
        {"depth": np.sin(np.arange(60)), "side": ["left", "right"] * 30}, index=range(100, 160)
    )
    kind = np.where(frame.depth > 0, "=deep", "shallow")
    predicted = cordscan.train(frame.assign(kind=kind), target="kind").predict(frame)
    assert list(predicted) == ["predicted", "probability"] and predicted.index.equals(frame.index)
    assert (predicted.predicted == kind).mean() > 0.9
    values = cordscan.train(frame.assign(size=3 * frame.depth), target="size").predict(frame)
    np.testing.assert_allclose(values.predicted, 3 * frame.depth, atol=0.4)


def test_a_comparison_and_a_history_are_the_commands(command):
    judged = {"model": "belt.model", "rules": ASSETS / "belt-rules.toml"}
    flags = [f"--{name}={value}" for name, value in judged.items()]
    compared = cordscan.compare(table("belt.csv"), "later.csv", **judged)
    status = {"below_limit": 0, "limit_reached": 1, "needs_review": 3}[compared.standing]
    expected = json.loads(
        command("compare", "belt.csv", "later.csv", *flags, "--json", status=status)
    )
    assert without_names(compared.record) == without_names(expected)
    for key, frame in {
        "changes": compared.changes,
        "splices": compared.splices,
        "rules": compared.verdicts,
    }.items():
        assert set(frame) == set(expected[key][0])

    for name, date in (
        ("belt.csv", "2026-01-05"),
        ("later.csv", "2026-07-05"),
        ("later.csv", "2026-07-05"),
    ):
        cordscan.inspect(
            cordscan.read(name), model="belt.model", register="belt.sqlite", date=date, traces=False
        )
    history = cordscan.history("belt.sqlite", rules=judged["rules"])
    expected = json.loads(command("history", "belt.sqlite", flags[1], "--json", status=status))
    assert (
        history.record == expected
        and len(history.runs) == 2
        and "growing" in history.defects.trend.values
    )
    assert set(history.runs) | {"rules"} == set(expected["runs"][0])
    for key, frame in {"defects": history.defects, "rules": history.trends}.items():
        assert set(frame) == set(expected[key][0])
    for result in compared, history:
        assert result.plot().axes[0].get_title("left").endswith("(simulated)")
        result.save_report("report.html")


def test_a_review_in_a_frame_decides():
    findings = cordscan.inspect("belt.csv").findings
    reviewed = cordscan.inspect(
        "belt.csv", review=findings.head(2).assign(**{"class": "not_a_defect"})
    )
    assert len(reviewed.findings) == len(findings) - 2


def test_a_result_shows_plots_and_pickles_with_names_as_text():
    frame = cordscan.read("belt.csv")
    frame = frame.rename(columns=lambda name: f"<b>$\\{name}\x1b$")
    result = pickle.loads(pickle.dumps(cordscan.inspect(frame)))
    page = result._repr_html_()
    assert (
        "&lt;b&gt;" in page and "<b>" not in page and "Simulated" in page and "no verdict" in page
    )
    assert "Findings" in repr(result) and "\x1b" not in repr(result)
    figure = result.plot(10, 30)
    with pytest.warns(UserWarning, match="Glyph"):
        figure.savefig("plot.png")
    assert figure.axes[0].get_xlim() == (10, 30)


def test_no_output_replaces_a_users_file():
    result = cordscan.inspect("belt.csv", model="belt.model")
    with pytest.raises(FileExistsError, match="force="):
        result.save_report("later.csv")
    for name in "belt.csv", "belt.model":
        with pytest.raises(ValueError, match="is an input"):
            result.save_report(name, force=True)
    with pytest.raises(FileNotFoundError):
        result.save_report("nowhere/report.html")
    result.save_report("later.csv", force=True)
    assert "<html" in Path("later.csv").read_text()


@pytest.mark.parametrize(
    ("error", "message", "recording", "options"),
    [
        (FileNotFoundError, "gone.csv", "gone.csv", {}),
        (FileNotFoundError, "gone.model", "belt.csv", {"model": "gone.model"}),
        (ValueError, "spacing=.*like 2mm", "belt.csv", {"spacing": 0.002}),
        (ValueError, "cannot be used with", "belt.csv", {"spacing": "2mm", "rate": 300}),
        (ValueError, "date=", "belt.csv", {"register": "belt.sqlite"}),
        (ValueError, "no numeric column", np.ones((99, 2)), {"channels": [3]}),
        (ValueError, "real numbers", np.ones((9, 9, 9)), {}),
        (ValueError, "real numbers", np.ones(99, complex), {}),
        (ValueError, "no columns", np.ones((0, 4)), {}),
        (
            ValueError,
            "^array: line 52",
            pandas.DataFrame({"hall": [0.1, 0.3] * 25 + ["1.2.3"]}),
            {},
        ),
        (TypeError, "spaceing", "belt.csv", {"spaceing": "2mm"}),
        (TypeError, "model can't be", "belt.csv", {"model": 3}),
    ],
)
def test_bad_input_names_its_cause(error, message, recording, options):
    with pytest.raises(error, match=message):
        cordscan.inspect(recording, **options)
