"""Suppressions by line, those that a report prints, and those that match nothing."""

import re

import pytest

TWO_LEAKS = """int main(void) {
  BUFFER(64);
  BUFFER(32);
}
"""


def suppress(user, status, text, *command):
    (user.folder / "my.supp").write_text(text)
    options = ["--suppress", "my.supp", "--json", "report.json"]
    return user.run(status, "gpumock", "run", *options, "--", *(command or ["./app"]))


@pytest.mark.parametrize("pattern", ["app.c:4", "src/app.c:4", "^app.c:4$", "a*.c:4"])
def test_a_line_hides_only_its_own_finding(user, build, pattern):
    build(TWO_LEAKS, "src/app.c")
    assert "matched nothing" not in suppress(user, 86, f"leak:{pattern}\n")
    [finding] = user.report()["findings"]
    assert "32 bytes" in finding["message"]


@pytest.mark.parametrize("pattern", ["pp.c:4", "app.c:40", "app.c:14", "rc/app.c:4"])
def test_a_line_is_no_substring(user, build, pattern):
    build(TWO_LEAKS, "src/app.c")
    assert f"my.supp:1: leak:{pattern} matched nothing\n" in suppress(user, 86, f"leak:{pattern}")
    assert len(user.report()["findings"]) == 2


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ('"main"', "the quotes are part of the pattern"),
        ("main,", "its last character is part of the pattern"),
        ("main // why", "a comment begins with #"),
        ("ma.*n", "no regular expression"),
    ],
)
def test_the_habit_of_another_format_is_named(user, build, pattern, cause):
    build(TWO_LEAKS)
    others = "".join(f"race:absent_{number}\n" for number in range(12))
    errors = suppress(user, 86, f"{others}leak:{pattern}\n")
    assert re.search(rf"my.supp:13: .* matched nothing; .*{cause}", errors)
    assert "3 more suppressions matched nothing" in errors


def test_a_match_in_any_process_or_inner_run_counts(user, build):
    build("int main(int n, char** v) { if (n == 2) BUFFER(64); }")
    lines = "leak:main\nleak:app.c\n"
    for command in ("./app; ./app leak; ./app", "./app; gpumock test -- ./app leak"):
        assert "matched nothing" not in suppress(user, 0, lines, "sh", "-c", command)


def test_it_is_said_without_the_command_too(user, build):
    build("int main(void) {}")
    (user.folder / "my.supp").write_text("leak:absent\n")
    errors = user.run(0, "sh", "-c", 'eval "$(gpumock env --suppress my.supp)"; ./app')
    assert "my.supp:1: leak:absent matched nothing" in errors


@pytest.mark.parametrize("stacks", ["on", "off"])
@pytest.mark.parametrize("name", ["app.c", "my #1 ümlaut [a].c"])
def test_the_printed_suppressions_hide_their_findings(user, build, name, stacks):
    kernel = "kernel void k(global int* v) { v[99] = 1; }"
    build(f'int main(void) {{ BUFFER(0);\n launch("{kernel}", BUFFER(64), 1); }}', name)
    user.variables["GPUMOCK_STACKS"] = stacks
    errors = user.run(86, "gpumock", "run", "--print-suppressions", "./app")
    lines = re.findall(r"^  to suppress it: (.*)", errors, re.M)
    assert len(lines) == 3
    errors = suppress(user, 0, "\n".join(lines))
    assert "0 errors, 0 warnings, 3 suppressed" in errors
    assert "matched nothing" not in errors
