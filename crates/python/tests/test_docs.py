"""The examples in docs/python.md run, in order."""

import re
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[3] / "docs/python.md"


@pytest.mark.filterwarnings("ignore:.*too few")
def test_the_examples_run(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in re.findall(r"```(python|sh)\n(.*?)```", PAGE.read_text(), re.DOTALL):
        if language == "python":
            exec(code, names)  # noqa: S102
        for arguments in re.findall(r"^cordscan ([^#\n]*)", code, re.MULTILINE):
            command(*arguments.split())
    assert len(names["result"].findings) > 0 and Path("report.html").exists()
