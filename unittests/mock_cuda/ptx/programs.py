"""Runs each case of programs/ under gpumock. Its output must be a real GPU's, and its findings
those that its comments name."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent


def recorded_outputs():
    parts = re.split(r"^== (\w+)\n", (HERE / "recordings/programs.txt").read_text(), flags=re.M)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def expected_findings():
    """By case: the rule, a part of the message, the file and the line."""
    expected = {}
    for file, macro, prefix in ("mistakes.cu", "MISTAKE", ""), ("sharing.cu", "TWINS", "never_"):
        text = (HERE / "programs" / file).read_text()
        comments = re.finditer(r"  // ([a-z-]+): (.*)", text)
        names = re.findall(rf"^{macro}\((\w+)", text, flags=re.M)
        for name, found in zip(names, comments, strict=True):
            line = text.count("\n", 0, found.start()) + 1
            expected[prefix + name] = (found[1], found[2], (file, line))
    return expected


def problem_with(gpumock, program, case):
    with tempfile.NamedTemporaryFile() as report:
        command = [gpumock, "run", "--json", report.name, "--", program, case]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        findings = json.loads(Path(report.name).read_text())["findings"]
    if not case.startswith("never") and run.stdout != recorded_outputs()[case]:
        return f"it prints {run.stdout!r}, and a GPU {recorded_outputs()[case]!r}\n{run.stderr}"
    if case.startswith("never_read_error"):
        verdicts = sorted((one["severity"], one["rule"]) for one in findings)
        is_right = verdicts == [("error", "invalid-call"), ("warning", "invalid-call")]
        return None if is_right else f"it should have a warning and an error\n{run.stderr}"
    if case not in expected_findings():
        warnings = ["invalid-call"] if case.startswith("warned") else []
        is_right = [one["rule"] for one in findings] == warnings and run.returncode == 0
        return None if is_right else f"it should have {warnings}\n{run.stderr}"
    rule, words, place = expected_findings()[case]
    errors = [one for one in findings if one["severity"] == "error"]
    # One race may give several pairs of lines, and lets a read come before its write.
    if rule == "kernel-race":
        errors = [one for one in errors if one["rule"] != "uninitialized-read"][:1]
    if [one["rule"] for one in errors] != [rule] or words not in errors[0]["message"]:
        return f"it should have one {rule} with {words!r}\n{run.stderr}"
    places = [
        (Path(frame["file"]).name, frame["line"])
        for stack in errors[0]["stacks"][: 2 if rule == "kernel-race" else 1]
        for frame in stack["frames"]
    ]
    if rule != "kernel-not-run" and place not in places:
        return f"it should name {place}\n{run.stderr}"
    return None


def main(gpumock, *programs):
    cases = [
        (program, case)
        for program in programs
        for case in subprocess.check_output(
            [gpumock, "run", "--", program], text=True, stderr=subprocess.DEVNULL
        ).split()
    ]
    problems = [
        (case, problem)
        for program, case in cases
        if (problem := problem_with(gpumock, program, case))
    ]
    for case, problem in problems:
        print(f"{case}: {problem}")
    print(f"{len(cases) - len(problems)} pass, {len(problems)} fail")
    return 1 if problems or not cases else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
