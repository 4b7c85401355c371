"""That no test can go missing unseen in CI."""

import json
import sys

import pytest
from conftest import BUILD, ROOT, run

HERE = ROOT / "tests/python"


@pytest.mark.parametrize(
    "result, output, in_ci, elsewhere",
    [
        ("OK", "1..2\nok 1 a\nok 2 b\n", (2, 0, 0), (2, 0, 0)),
        ("OK", "1..2\nok 1 a\nok 2 b # SKIP No OpenCL device\n", (1, 1, 0), (1, 0, 1)),
        ("SKIP", "1..1\nok 1 a # SKIP Skipped: could not import 'sep'\n", (0, 1, 0), (0, 0, 1)),
        ("SKIP", "1..1\nok 1 a # SKIP Only NVIDIA's driver says so\n", (0, 0, 1), (0, 0, 1)),
        ("SKIP", "1..0\n", (0, 1, 0), (0, 0, 0)),
        ("FAIL", "1..2\nok 1 a\nnot ok 2 b\n", (1, 1, 0), (1, 1, 0)),
    ],
    ids=["passes", "no device", "no module", "no hardware", "no case", "a failure"],
)
def test_a_skip_fails_in_ci_unless_no_package_would_help(tmp_path, result, output, in_ci, elsewhere):
    log = tmp_path / "log.json"
    log.write_text(json.dumps({"name": "a test", "result": result, "stdout": output}) + "\n")
    for ci, counts in (("true", in_ci), ("", elsewhere)):
        done = run(sys.executable, ROOT / "tools/count_tests.py", log, check=counts[1] == 0, CI=ci)
        assert done.stdout == "{} passed, {} failed, {} skipped\n".format(*counts)


def test_a_file_with_no_case_fails_and_one_that_skips_itself_says_so(tmp_path):
    (tmp_path / "conftest.py").write_text((HERE / "conftest.py").read_text())
    (tmp_path / "test_none.py").write_text("def misnamed():\n    pass\n")
    (tmp_path / "test_skips.py").write_text("import pytest\npytest.importorskip('absent')\n")
    assert "1..0" in run(sys.executable, HERE / "run_tap.py", tmp_path / "test_none.py", check=False).stdout
    assert "# SKIP" in run(sys.executable, HERE / "run_tap.py", tmp_path / "test_skips.py").stdout


def test_meson_runs_every_file_of_tests():
    tests = json.loads((BUILD / "meson-info/intro-tests.json").read_text())
    listed = {word.rpartition("/")[2] for test in tests for word in test["cmd"]}
    assert {path.name for path in HERE.glob("test_*.py")} <= listed


def test_the_tests_of_pipelines_would_notice_a_leak():
    assert "Leaks detected" in run(BUILD / "tests/canary", "leak", check=False).stderr
