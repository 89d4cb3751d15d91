"""--baseline accepts old findings wherever their lines have moved, and no new one."""

import json

import pytest

OLD = """
void load(void) { BUFFER(64); }
void probe(void) { BUFFER(0); }
int main(void) { load(); probe(); }
"""
CHECK = ["gpumock", "run", "--strict", "--baseline", "old.json", "--json", "report.json", "--"]


@pytest.fixture
def record(user, build):
    def run(source, *command):
        build(source)
        user.run(86, "gpumock", "run", "--json", "old.json", "--", *(command or ["./app"]))

    return run


def test_old_findings_are_accepted_after_their_lines_and_folder_have_moved(user, build, record):
    record(OLD)
    build("\n\nvoid added(void) {}\n" + OLD.replace("{ ", "{\n  "), "moved/app.c")
    errors = user.run(0, *CHECK, "./app")
    assert errors.startswith("gpumock: summary: 0 errors, 0 warnings, 2 in the baseline\n")
    assert user.report()["findings"] == []
    assert user.report()["summary"]["in_baseline"] == 2


def test_more_objects_from_an_old_line_are_no_new_finding(user, build, record):
    record(OLD)
    build(OLD.replace("BUFFER(64);", "for (int i = 0; i < 5; ++i) BUFFER(128);"))
    user.run(0, *CHECK, "./app")


@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [
        ("int main(void) {", "int main(void) { BUFFER(64);\n", "leak"),
        ("int main(void) {", "void again(void) { load(); }\nint main(void) { again();", "leak"),
        ("BUFFER(64);", "BUFFER(64);\nBUFFER(64);", "leak"),
        ("BUFFER(64);", "BUFFER(64); BUFFER(0);", "invalid-call"),
    ],
    ids=["another function", "another caller", "another line", "another call"],
)
def test_a_new_finding_fails_alone(user, build, record, old, new, rule):
    record(OLD)
    build(OLD.replace(old, new))
    user.run(86, *CHECK, "./app")
    assert [finding["rule"] for finding in user.report()["findings"]] == [rule]


def test_the_processes_of_a_run_share_what_the_baseline_allows(user, record):
    source = "int main(int n, char** v) { if (n == 1) BUFFER(64);\n else BUFFER(64); }"
    record(source, "sh", "-c", "./app; ./app")
    user.run(0, *CHECK, "sh", "-c", "./app; ./app; ./app")
    errors = user.run(86, *CHECK, "sh", "-c", "./app; ./app other")
    assert "the baseline has 1 finding like this one, and this run has more" in errors


def test_it_works_without_the_command(user, record):
    record(OLD)
    assert user.run(0, "sh", "-c", 'eval "$(gpumock env --baseline old.json)"; ./app') == ""


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: "\n" + text.replace("\n", " \t\n\n"),
    ],
    ids=["CRLF", "byte-order mark", "blanks"],
)
def test_a_baseline_as_people_save_it(user, record, save):
    record(OLD)
    path = user.folder / "old.json"
    path.write_bytes(save(path.read_text()).encode())
    assert "2 in the baseline" in user.run(0, *CHECK, "./app")


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('"version": 1', '"version": 2', "old.json:2: "),
        ('"rule": "invalid-call"', '"rule": "invalid-cal"', "old.json:5: "),
        ('"severity": "warning",', "<<<<<<< HEAD", "old.json:6: "),
        ('"findings"', '"trials"', "expected the report that `gpumock run --json FILE` writes"),
    ],
)
def test_what_cannot_be_read_is_named_with_its_line(user, record, old, new, complaint):
    record(OLD)
    path = user.folder / "old.json"
    path.write_text(path.read_text().replace(old, new))
    assert complaint in user.run(2, *CHECK, "./app")


def test_a_run_cannot_overwrite_its_baseline(user, record):
    record(OLD)
    words = ["gpumock", "run", "--baseline", "old.json", "--json", "old.json", "./app"]
    assert "also the file of --baseline" in user.run(2, *words)
    assert len(json.loads((user.folder / "old.json").read_text())["findings"]) == 2
