"""Checks README.md and docs/ against the code.

With DOCS_COMMAND (gpumock) and DOCS_EXAMPLES (the folder of the built examples) in the
environment, it also runs what the pages show.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from excerpt import difference, json_keys
from manual import ROOT, blocks, files, pages, sources

CODE_LANGUAGES = {"c", "c++", "cmake", "cpp", "cuda", "json", "jsonc", "py", "python"}


def page_text(name):
    return pages()[ROOT / name].text


def whole_manual():
    return "\n".join(page.text for page in pages().values())


def sources_in(pattern):
    return "\n".join(sources()[path] for path in sorted(ROOT.glob(pattern)))


class Check(unittest.TestCase):
    def expect_none(self, problems):
        if problems := list(problems):
            self.fail("\n" + "\n".join(problems))

    def expect_documented(self, names, least, text, where="no page"):
        self.assertGreaterEqual(len(names), least, "the test no longer finds the names")
        self.expect_none(
            f"{where} has {name}"
            for name in sorted(names)
            if not re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text)
        )


class Excerpts(unittest.TestCase):
    def test_what_counts_as_an_excerpt(self):
        original = ["a {", "  b;", "", "  c;", "  d(1);", "}"]
        for sample in (["b;", "c;"], ["a {", "// ...", "}"], ["...", "  c;", "# ..."]):
            self.assertIsNone(difference(sample, original), sample)
        for sample in (["b;", "d(1);"], ["c;", "...", "b;"], ["b"], ["d(...);"], ["}", "e"], []):
            self.assertIsNotNone(difference(sample, original), sample)
        self.assertIsNone(difference(["d(...);"], original, wildcards=True))

    def test_a_difference_names_both_lines(self):
        self.assertEqual(difference(["a", "x"], ["a", "b"]), "it does not have `x`, but `b`")


class Samples(Check):
    def test_each_says_where_it_is_from(self):
        self.expect_none(
            f"{block.place}: put <!-- from: PATH --> above it, naming a file that a test builds"
            for block in blocks()
            if block.language in CODE_LANGUAGES and not (block.source or block.command)
        )

    def test_each_is_an_excerpt_of_its_file(self):
        problems = []
        for block in (block for block in blocks() if block.source):
            path = ROOT / block.source
            if path not in sources():
                problems.append(f"{block.place}: there is no {block.source}")
            elif wrong := difference(block.lines, sources()[path].splitlines()):
                problems.append(f"{block.place}: {block.source} differs: {wrong}")
            elif not is_built_or_run(path):
                problems.append(f"{block.place}: nothing builds or runs {block.source}")
        self.expect_none(problems)


def is_built_or_run(path):
    """Whether a glob of the build takes the file, or a test or CMake names it or its folder."""
    folder = path.relative_to(ROOT).parts[0]
    if folder not in ("docs", "examples", "unittests") or path in example_inputs():
        return True
    if re.fullmatch(r".*_test\.cpp|support\.[ch]pp|test_.*\.py|conftest\.py", path.name):
        return True
    name = path.parent.name if path.name == "CMakeLists.txt" else path.stem
    return any(
        re.search(rf"\b{re.escape(name)}\b", text)
        for other, text in sources().items()
        if other != path and re.fullmatch(r"CMakeLists\.txt|.*\.cmake|.*test.*", other.name)
    )


def example_inputs():
    profiles = {path: "--profile" for path in ROOT.glob("examples/profiles/*.json")}
    return profiles | {path: "--suppress" for path in ROOT.glob("examples/*.supp")}


class Links(Check):
    def test_each_leads_to_a_file_and_a_heading(self):
        problems = []
        for page in pages().values():
            for place, link in page.relative_links():
                name, _, anchor = link.partition("#")
                path = (page.path.parent / name).resolve() if name else page.path
                if not path.exists():
                    problems.append(f"{place}: there is no {name}")
                elif anchor and (path not in pages() or anchor not in pages()[path].anchors()):
                    problems.append(f"{place}: {path.name} has no heading #{anchor}")
        self.expect_none(problems)

    def test_the_readme_lists_each_page(self):
        names = {f"docs/{path.name}" for path in ROOT.glob("docs/*.md")}
        table = "\n".join(re.findall(r"^\|.*", page_text("README.md"), re.M))
        self.expect_documented(names, 15, table, "no row of README.md")


class Reference(Check):
    def test_the_rules_and_their_severities(self):
        rows = re.findall(r'"([a-z-]+)",\s*Severity::(\w+)', sources_in("core/report/rule.cpp"))
        documented = []
        for section in page_text("docs/rules.md").split("\n## ")[1:]:
            severity = section.split()[0].lower().removesuffix("s")
            documented += [(rule, severity) for rule in re.findall(r"### `(.+)`", section)]
        self.assertTrue(rows)
        self.assertCountEqual(documented, rows)

    def test_each_option(self):
        names = re.findall(r'\{\.name = "([a-z-]+)"', sources_in("core/process/option_table.cpp"))
        table = "\n".join(re.findall(r"^\| `--.*", page_text("docs/running.md"), re.M))
        self.expect_documented({f"--{name}" for name in names}, 19, table, "no row of running.md")

    def test_each_subcommand_and_its_flags(self):
        code = sources_in("cli/*.cpp")
        names = {f"gpumock {name}" for name in re.findall(r'add_command\(\s*app, "(\w+)"', code)}
        flags = re.findall(r'add_(?:option|flag)\(\s*"(?:-\w,)?(--[a-z-]+)', code)
        self.expect_documented(names.union(flags), 11, whole_manual())

    def test_each_built_in_profile(self):
        names = {path.stem for path in ROOT.glob("profiles/*.json")}
        self.expect_documented(names, 5, page_text("docs/profiles.md"), "no line of profiles.md")

    def test_each_name_of_the_harness(self):
        code = sources_in("harness/include/gpumock/*.hpp")
        code = re.sub(r"(?ms)^namespace detail \{.*?^\}  // namespace detail", "", code)
        functions = re.findall(r"^(?:\[\[nodiscard\]\] )?\w[\w:<>*& ]* (\w+)\(", code, re.M)
        matchers = re.findall(r"^MATCHER\w*\((\w+)", code, re.M)
        macros = set(re.findall(r"^#define (\w+)", code, re.M))
        macros -= {*re.findall(r"^#undef (\w+)", code, re.M), "GPUMOCK_SPY_EXPANDED"}
        quoted = "\n".join(re.findall(r"```.*?```|`[^`]*`", whole_manual(), re.S))
        self.expect_documented(macros.union(functions, matchers), 45, quoted)

    def test_each_function_of_the_c_interface(self):
        code = sources_in("harness/include/gpumock/control.h")
        names = set(re.findall(r"^(?!typedef)\w[\w *]* (gpumock_\w+)\(", code, re.M))
        self.expect_documented(names, 35, whole_manual())

    def test_no_page_has_a_name_that_the_code_lacks(self):
        code = "\n".join(text for path, text in sources().items() if path != Path(__file__))
        known = set(re.findall(r"\w+", code))
        for option in re.findall(
            r'\{\.name = "([a-z-]+)"', sources_in("core/process/option_table.cpp")
        ):
            known.add("GPUMOCK_" + option.upper().replace("-", "_"))
        self.expect_none(
            f"{page.name}: the code has no {found[0]}"
            for page in pages().values()
            if page.name != "CHANGELOG.md"  # it names what was removed
            for found in re.finditer(r"\b(?:gpumock::(\w+)|((?:GPUMOCK|gpumock)_\w+))", page.text)
            if (found[1] or found[2]) not in known
        )

    def test_each_bound_is_that_of_the_code(self):
        rows = re.findall(r"^\|.*?\|(.*?)\|.*\| `(\w+)` \|$", page_text("docs/limits.md"), re.M)
        self.assertGreater(len(rows), 15)
        code = "\n".join(
            sources()[path]
            for path in files()
            if path.suffix in (".cpp", ".hpp") and not path.is_relative_to(ROOT / "unittests")
        )
        problems = []
        for said, constant in rows:
            spellings = {text for value in values_of(constant, code) for text in spell(value)}
            if not any(re.search(rf"(?<![\d,]){text}(?![\d,]?\d)", said) for text in spellings):
                problems.append(f"limits.md says{said}for {constant}: {sorted(spellings)}")
        self.expect_none(problems)

    def test_the_coverage_page_is_current(self):
        script = ROOT / "docs/generate_coverage.py"
        run = subprocess.run([sys.executable, script, "--check"], capture_output=True, text=True)
        self.assertEqual(run.returncode, 0, run.stderr)


def values_of(constant, code):
    """The number in each definition of a constant, or of a type that has a capacity."""
    for value in re.findall(rf"(?:constexpr [\w:]+|struct) {constant}\b([^;]*);", code):
        if number := re.search(r"\b(\d[\d']*)\}?(?: << (\d+))?", value):
            yield int(number[1].replace("'", "")) << int(number[2] or 0)


def spell(value):
    units = {"": 1, " s": 1000, " KiB": 1 << 10, " MiB": 1 << 20, " GiB": 1 << 30, " TiB": 1 << 40}
    return [f"{value // size:,}{unit}" for unit, size in units.items() if value % size == 0]


@unittest.skipUnless("DOCS_COMMAND" in os.environ, "needs a build: ctest -R Docs")
class Runs(Check):
    def sh(self, *command):
        """Runs in an empty folder that has links to the built examples."""
        with tempfile.TemporaryDirectory() as folder:
            for example in Path(os.environ["DOCS_EXAMPLES"]).iterdir():
                Path(folder, example.name).symlink_to(example)
            path = f"{Path(os.environ['DOCS_COMMAND']).parent}:{os.environ['PATH']}"
            return subprocess.run(
                ["sh", "-c", *command],
                cwd=folder,
                env={"PATH": path, "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", "")},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                timeout=100,
            )

    def test_each_output_is_what_its_command_prints(self):
        shown = [block for block in blocks() if block.command]
        self.assertTrue(any(block.place.startswith("README.md") for block in shown))
        problems = []
        for block in shown:
            output = self.sh(block.command).stdout
            if block.language == "json":
                keys = json_keys(json.loads("\n".join(block.lines))) ^ json_keys(json.loads(output))
                wrong = keys and f"only one of them has {sorted(keys)}"
            else:
                lines = block.lines[block.lines[0].startswith("$ ") :]
                wrong = difference(lines, output.splitlines(), wildcards=True)
            if wrong:
                problems.append(f"{block.place}: `{block.command}` differs: {wrong}\n{output}")
        self.expect_none(problems)

    def test_each_sample_profile_and_suppression_file_loads(self):
        self.assertTrue(example_inputs())
        for path, option in example_inputs().items():
            run = self.sh('gpumock run "$0" "$1" -- true', option, path)
            self.assertEqual(run.returncode, 0, run.stdout)


if __name__ == "__main__":
    unittest.main()
