"""Runs each rule's example, and checks `gpumock explain` against the files that it embeds.

Usage: rules_test.py GPUMOCK FOLDER_OF_BUILT_EXAMPLES [LEFT_OUT_RULE,...]
"""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from manual import ROOT

COMMAND, PROGRAMS = map(Path, sys.argv[1:3])
LEFT_OUT = "".join(sys.argv[3:]).split(",")
EXAMPLES = ROOT / "examples/rules"
PAGE = (ROOT / "docs/rules.md").read_text()
SEVERITIES = dict(
    re.findall(r'"([a-z-]+)",\s*Severity::(\w+)', (ROOT / "core/report/rule.cpp").read_text())
)
FINDINGS_STATUS = 86
CRASHES = {"device-pointer-on-host": 128 + signal.SIGSEGV}


def gpumock(*arguments, stdout=subprocess.PIPE, **variables):
    """Runs the command in an empty folder, with no option of the caller's environment."""
    kept = ("PATH", "LD_LIBRARY_PATH", "HOME", "XDG_CACHE_HOME")
    with tempfile.TemporaryDirectory() as folder:
        return subprocess.run(
            [COMMAND, *arguments],
            cwd=folder,
            env={name: os.environ[name] for name in kept if name in os.environ} | variables,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=subprocess.PIPE,
            text=True,
        )


def source_of(rule):
    return (EXAMPLES / f"{rule}.c").read_text()


def function_of(rule, name):
    return re.search(rf"(?ms)^void {name}\(void\) \{{$.*?^\}}$", source_of(rule))[0]


def section_of(rule):
    """The rule's text on the page, with each link reduced to its words."""
    section = re.search(rf"(?ms)^### `{rule}`\n(.*?)(?=^#|\Z)", PAGE)[1]
    return re.sub(r"\[([^]]*)\]\([^)]*\)", r"\1", section)


class Examples(unittest.TestCase):
    def run_each(self, half, check):
        for rule in SEVERITIES:
            with self.subTest(rule), tempfile.TemporaryDirectory() as folder:
                if rule in LEFT_OUT:
                    self.skipTest(f"{rule}: its fake is not built")
                given = re.match(r"// Run with: gpumock run (.*)", source_of(rule))
                options = given[1].split() if given else []
                report = Path(folder, "report.json")
                run = gpumock(
                    "run", "--strict", "--json", report, *options, "--", PROGRAMS / rule, half
                )
                self.assertTrue(report.exists(), run.stderr)
                check(rule, run, json.loads(report.read_text())["findings"])

    def test_each_rule_has_one_and_there_is_no_other(self):
        self.assertGreater(len(SEVERITIES), 20, "the test no longer finds the rules")
        names = {path.stem for path in EXAMPLES.glob("*.c")} - {"main"}
        self.assertEqual(names, set(SEVERITIES))

    def test_each_is_short_and_comments_on_its_mistake(self):
        for rule in SEVERITIES:
            with self.subTest(rule):
                for half, comments in (("wrong", 1), ("right", 0)):
                    code = function_of(rule, half)
                    self.assertEqual(code.count("//"), comments, code)
                    self.assertLessEqual(len(code.splitlines()), 15, code)

    def test_wrong_breaks_its_rule_and_no_other(self):
        def check(rule, run, findings):
            self.assertEqual([finding["rule"] for finding in findings], [rule], run.stderr)
            self.assertEqual(run.returncode, CRASHES.get(rule, FINDINGS_STATUS), run.stderr)

        self.run_each("wrong", check)

    def test_right_is_clean(self):
        def check(rule, run, findings):
            self.assertEqual((run.returncode, findings), (0, []), run.stderr)

        self.run_each("right", check)


class Explain(unittest.TestCase):
    def explain(self, *arguments):
        run = gpumock("explain", *arguments)
        self.assertEqual((run.returncode, run.stderr), (0, ""))
        return run.stdout

    def explain_on_a_terminal(self, rule, **variables):
        reader, terminal = os.openpty()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, terminal)
        self.assertEqual(gpumock("explain", rule, stdout=terminal, **variables).returncode, 0)
        with open(reader, closefd=False) as screen:
            return screen.readline()

    def test_it_lists_each_rule_in_one_short_sentence(self):
        lines = self.explain().splitlines()
        self.assertCountEqual(
            [line.split(maxsplit=2) for line in lines],
            [
                [rule, severity, section_of(rule).split("\n\n")[0]]
                for rule, severity in SEVERITIES.items()
            ],
        )
        for line in lines:
            self.assertRegex(line, r"^[^.]{1,100}\.$")
        columns = {line.index(line.split(maxsplit=2)[2]) for line in lines}
        self.assertEqual(len(columns), 1, "the sentences are not aligned")

    def test_it_gives_the_severity_and_every_word_of_the_page(self):
        for rule, severity in SEVERITIES.items():
            with self.subTest(rule):
                heading, rest = self.explain(rule).split("\n\n", 1)
                prose = re.split(r"\nSee also:\n|\nFrom examples/", rest)[0]
                self.assertEqual(heading, f"{rule} ({severity})")
                self.assertEqual(prose.split(), section_of(rule).split())
                self.assertLessEqual(max(map(len, prose.splitlines())), 80)
                self.assertNotRegex(prose, r"\||```", "explain cannot lay out tables or code")

    def test_it_keeps_paragraphs_and_bullets_apart(self):
        for rule in SEVERITIES:
            with self.subTest(rule):
                output = self.explain(rule)
                for bullet in re.findall(r"(?m)^- \S+ \S+", section_of(rule)):
                    self.assertIn(f"\n{bullet}", output)
                for paragraph in section_of(rule).strip().split("\n\n"):
                    self.assertIn("\n\n" + " ".join(paragraph.split()[:3]), output)
                self.assertNotRegex(output, r"(?m)^- .*\n[^-\s]|^- .*\n\n- |\n\n\n")

    def test_it_gives_both_examples_and_no_boilerplate(self):
        for rule in SEVERITIES:
            with self.subTest(rule):
                output = self.explain(rule)
                unindented = re.sub(r"(?m)^  ", "", output)
                for half in ("wrong", "right"):
                    self.assertIn(function_of(rule, half), unindented)
                self.assertNotRegex(output, "NOLINT|#include")

    def test_it_gives_the_options_that_an_example_needs(self):
        self.assertIn("// Run with: gpumock run --platforms 2\n", self.explain("wrong-platform"))

    def test_it_names_the_other_pages_that_the_text_links_to(self):
        self.assertIn("\nSee also:\n  docs/ci.md#suppressions\n\n", self.explain("leak"))
        self.assertNotIn("See also", self.explain("double-release"))

    def test_only_a_terminal_gets_colour(self):
        self.assertIn("\x1b[1;31merror\x1b[0m", self.explain_on_a_terminal("leak"))
        self.assertIn("\x1b[1;33mwarning\x1b[0m", self.explain_on_a_terminal("invalid-call"))
        self.assertEqual(self.explain_on_a_terminal("leak", NO_COLOR="1"), "leak (error)\n")

    def test_a_mistake_is_named(self):
        for arguments, message in (
            (["leek"], 'unknown rule "leek"; did you mean "leak"?'),
            (["main"], 'unknown rule "main"'),
            (["leak", "race"], 'unexpected "race": gpumock explain [RULE]'),
            (["--all"], 'unknown option "--all"'),
        ):
            with self.subTest(arguments):
                run = gpumock("explain", *arguments)
                self.assertEqual((run.returncode, run.stdout), (2, ""))
                self.assertIn(f"gpumock: {message}", run.stderr)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
