"""--stop-at, with a debugger and without."""

import re
import shutil

import pytest

MISTAKES = """void release_twice(cl_mem buffer) {
  clReleaseMemObject(buffer);
  clReleaseMemObject(buffer);
}
int main(void) {
  BUFFER(0);
  release_twice(BUFFER(64));
  puts("went on");
}
"""
KERNEL = r"""int main(void) {
  cl_mem buffer = BUFFER(64);
  launch("void put(global int* v, int i) {\n v[i] = 1;\n}\n"
         "kernel void fill(global int* v) {\n put(v, get_global_id(0));\n printf(\"after\\n\");\n}",
         buffer, 20);
  clReleaseMemObject(buffer);
}
"""


def debug(user, stop, *commands):
    if not shutil.which("gdb"):
        pytest.skip("gdb is not installed")
    gdb = ["gdb", "-batch", "-nx", *(f"-ex={command}" for command in ("run", *commands)), "./app"]
    options = ["--stop-at", stop, "--json", "report.json"]
    output, errors = user.start("gpumock", "run", *options, "--", *gdb).communicate()
    if "ptrace" in errors:
        pytest.skip("this system allows no debugger")
    return output


@pytest.mark.parametrize(
    ("stop", "rules"),
    [
        ("error", {"invalid-call", "double-release"}),
        ("warning", {"invalid-call"}),
        ("race,double-release", {"invalid-call", "double-release"}),
    ],
)
def test_with_no_debugger_it_aborts_at_the_first_such_finding(user, build, stop, rules):
    build(MISTAKES)
    errors = user.run(134, "gpumock", "run", "--stop-at", stop, "--json", "report.json", "./app")
    assert "no debugger is attached" in errors
    assert user.rules() == rules


def test_a_suppressed_finding_is_no_stop(user, build):
    build(MISTAKES)
    (user.folder / "my.supp").write_text("double-release:release_twice\n")
    user.run(0, "gpumock", "run", "--stop-at", "error", "--suppress", "my.supp", "./app")


def test_gdb_stops_inside_the_call_and_can_go_on(user, build):
    build(MISTAKES)
    output = debug(user, "error", "backtrace", "continue")
    assert re.search(r"SIGTRAP.*release_twice \(buffer=.*app\.c:5\n.*went on", output, re.S)


def test_gdb_stops_at_the_kernels_line(user, build):
    build(KERNEL)
    output = debug(user, "out-of-bounds", "backtrace", "continue")
    assert re.search(r"#0 .*put \(\) at <source>:2\n#1 .*fill \(\) at <source>:5\n", output)
    assert re.search(r"main \(\) at .*app\.c:5\n.*exited normally", output, re.S)
    assert output.count("SIGTRAP") == 1
    [finding] = user.report()["findings"]
    assert finding["count"] == 4
