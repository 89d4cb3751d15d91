"""What a CI job reads: SARIF, annotations, standard output, the log, the summary, the status."""

import json
import os
from pathlib import Path
from urllib.parse import unquote

import pytest

LEAK = 'int main(void) {\n  puts("hello");\n  BUFFER(64);\n}\n'
ODD_KERNEL = "kernel void k(global int* v) { v[99] = 7 % 4; } // [a](b) {0} ::error::x"
ODD_NAME = "src/a b,c:d%0A.c"
ODD = f'int main(void) {{ launch("{ODD_KERNEL}", BUFFER(64), 1); BUFFER(0); }}'


def sarif_run(user, status, *command):
    user.run(status, "gpumock", "run", "--sarif", "out.sarif", "--", *command)
    log = user.report("out.sarif")
    assert log["version"] == "2.1.0"
    [run] = log["runs"]
    return run


def test_sarif_has_each_finding_at_its_line_in_the_checkout(user, build):
    build(ODD, ODD_NAME)
    (user.folder / ".git").mkdir()
    run = sarif_run(user, 86, "./app")
    results = {result["ruleId"]: result for result in run["results"]}
    assert results.keys() == {"out-of-bounds", "invalid-call", "leak"}
    assert results.keys() == {rule["id"] for rule in run["tool"]["driver"]["rules"]}
    assert results["invalid-call"]["level"] == "warning"
    root = run["originalUriBaseIds"]["SRCROOT"]["uri"]
    for result in results.values():
        place = result["locations"][0]["physicalLocation"]
        assert " " not in root + place["artifactLocation"]["uri"]
        path = Path(unquote(root + place["artifactLocation"]["uri"]).removeprefix("file://"))
        assert path == user.folder / ODD_NAME or result["ruleId"] == "out-of-bounds"
    assert results["leak"]["locations"][0]["physicalLocation"]["region"] == {"startLine": 3}
    assert r"\[a\](b) {{0}}" in results["out-of-bounds"]["message"]["text"]
    assert run["invocations"] == [{"executionSuccessful": True, "exitCode": 0}]


def test_sarif_says_that_a_killed_run_is_not_whole(user, build):
    build(LEAK)
    run = sarif_run(user, 137, "sh", "-c", "./app; kill -9 $$")
    assert len(run["results"]) == 1
    assert run["invocations"] == [{"executionSuccessful": False, "exitSignalNumber": 9}]


@pytest.mark.parametrize("stacks", ["on", "off"])
def test_sarif_validates_against_its_schema(user, build, stacks):
    if "SARIF_SCHEMA" not in os.environ:
        pytest.skip("SARIF_SCHEMA does not name OASIS's sarif-schema-2.1.0.json")
    jsonschema = pytest.importorskip("jsonschema")
    schema = json.loads(Path(os.environ["SARIF_SCHEMA"]).read_text())
    build(ODD, ODD_NAME)
    user.variables["GPUMOCK_STACKS"] = stacks
    for status, program in ((86, "./app"), (0, "true")):
        sarif_run(user, status, program)
        log = user.report("out.sarif")
        jsonschema.validate(log, schema, format_checker=jsonschema.FormatChecker())


def annotations(errors):
    return [line for line in errors.splitlines() if line.lstrip().startswith("::")]


def test_github_gets_one_annotation_for_each_finding(user, build):
    build(ODD, ODD_NAME)
    assert annotations(user.run(86, "gpumock", "run", "./app")) == []
    user.variables |= {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": str(user.folder)}
    bounds, warning, leak = annotations(user.run(86, "gpumock", "run", "./app"))
    place = "file=src/a b%2Cc%3Ad%250A.c,line=3"
    assert leak.startswith(f"::error {place},title=gpumock leak::clCreateBuffer: cl_mem #")
    assert "%0A  created at  main" in leak
    assert warning.startswith(f"::warning {place},title=gpumock invalid-call::")
    assert "7 %25 4" in bounds
    assert annotations(user.run(86, "gpumock", "run", "--annotations", "off", "./app")) == []
    assert len(annotations(user.run(86, "gpumock", "run", "gpumock", "test", "./app"))) == 3
    assert len(annotations(user.run(0, "sh", "-c", 'eval "$(gpumock env)"; ./app'))) == 3


@pytest.mark.parametrize(("option", "key"), [("--json", "findings"), ("--sarif", "runs")])
def test_a_report_has_standard_output_to_itself(user, build, option, key):
    build(LEAK)
    output, errors = user.start("gpumock", "run", option, "-", "./app").communicate()
    assert len(json.loads(output)[key]) == 1
    assert "hello" in errors
    assert not (user.folder / "-").exists()


def test_without_the_command_the_report_follows_the_output(user, build):
    build(LEAK)
    script = 'eval "$(gpumock env --json - --sarif out.sarif)"; ./app'
    output = user.start("sh", "-c", script).communicate()[0]
    assert json.loads(output.removeprefix("hello\n"))["summary"]["errors"] == 1
    assert len(user.report("out.sarif")["runs"][0]["results"]) == 1
    assert not (user.folder / "-").exists()


@pytest.mark.parametrize("words", ["--json - --sarif -", "--trace -", "--log -", "--log no/log"])
def test_an_output_that_cannot_work_is_refused(user, words):
    user.run(2, "gpumock", "run", *words.split(), "touch", "ran")
    assert list(user.folder.iterdir()) == []


def test_the_log_takes_the_findings_of_all_processes(user, build):
    build(LEAK)
    (user.folder / "log").write_text("from an earlier run\n")
    user.variables["FORCE_COLOR"] = "1"
    errors = user.run(
        86, "gpumock", "run", "--log", "log", "sh", "-c", './app; cd /; "$OLDPWD/app"'
    )
    assert "summary:" in errors
    assert "leak: " not in errors
    log = (user.folder / "log").read_text()
    assert log.startswith("gpumock: error: leak: ")
    assert log.count("gpumock: error: leak: ") == 2
    assert "gpumock: summary: 1 error" in log


@pytest.mark.parametrize(
    "script", ["./app", "./app 2>captured", "gpumock test ./app", "gpumock test ./app 2>captured"]
)
def test_a_finding_reaches_the_user_once_even_if_it_was_captured(user, build, script):
    build(LEAK)
    errors = user.run(86, "gpumock", "run", "--json", "report.json", "sh", "-c", f"{script}; true")
    assert errors.count("gpumock: error: leak: ") == 1
    assert user.rules() == {"leak"}


@pytest.mark.parametrize(
    ("variables", "is_coloured"),
    [
        ({}, False),
        ({"FORCE_COLOR": "1"}, True),
        ({"FORCE_COLOR": "0"}, False),
        ({"CLICOLOR_FORCE": "1", "TERM": "dumb"}, True),
        ({"CLICOLOR_FORCE": "0"}, False),
        ({"FORCE_COLOR": "1", "NO_COLOR": "1"}, False),
    ],
)
def test_colour_can_be_forced(user, variables, is_coloured):
    user.variables |= variables
    assert ("\x1b[" in user.run(0, "gpumock", "run", "true")) == is_coloured


def test_strict_fails_a_run_that_reached_no_driver(user, build):
    assert "error: no process reached" in user.run(86, "gpumock", "run", "--strict", "true")
    build("int main(void) {}")
    user.run(0, "gpumock", "run", "--strict", "sh", "-c", "true; ./app")
    user.run(0, "gpumock", "run", "--strict", "gpumock", "test", "./app")


def test_the_summary_gives_what_the_run_used(user, build):
    build("""int main(void) {
      static char bytes[100];
      cl_mem first = BUFFER(1000), second = BUFFER(24);
      clReleaseMemObject(second);
      second = BUFFER(8);
      clEnqueueWriteBuffer(queue, first, CL_TRUE, 0, 100, bytes, 0, NULL, NULL);
      clEnqueueCopyBuffer(queue, first, second, 0, 0, 8, 0, NULL, NULL);
      launch("kernel void k(global int* v) { *v = 1; }", first, 1);
      clReleaseMemObject(first);
      clReleaseMemObject(second);
    }""")
    assert user.run(0, "gpumock", "run", "./app") == ""
    twice = ["sh", "-c", "./app; ./app"]
    assert user.run(0, "gpumock", "run", "--summary", "--json", "report.json", *twice) == (
        "gpumock: summary: 0 errors, 0 warnings\n"
        "  2 launches, 216 bytes copied, at most 1024 bytes of device memory\n"
    )
    expected = {"launches": 2, "bytes_copied": 216, "peak_device_bytes": 1024}
    assert expected.items() <= user.report()["summary"].items()


def test_asking_for_an_extensions_query_is_no_finding(user, build):
    build("""int main(int n, char** v) {
      cl_device_id device;
      cl_uint value;
      clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof device, &device, NULL);
      cl_uint name = n == 1 ? 0x4000 : CL_CONTEXT_NUM_DEVICES;
      return clGetDeviceInfo(device, name, sizeof value, &value, NULL) != CL_INVALID_VALUE;
    }""")
    user.run(0, "gpumock", "run", "--strict", "./app")
    assert "is no query" in user.run(86, "gpumock", "run", "--strict", "./app", "mistaken")


def test_only_a_close_spelling_is_suggested(user):
    assert "did you mean" not in user.run(2, "gpumock", "run", "--abort-on-error", "true")
    assert 'did you mean "--baseline"' in user.run(2, "gpumock", "run", "--base-line", "x", "true")
