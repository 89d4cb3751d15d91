"""What the tests of the package share. CMakeLists.txt sets the variables."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parents[1]
BUILD = Path(os.environ["BUILD"])
LIBDIR = os.environ["LIBDIR"]
TOOLS = Path(os.environ["CMAKE"]).parent
INHERITED = ("PATH", "CC", "CXX", "CMAKE_GENERATOR", "CMAKE_PREFIX_PATH", "CUDA_HOME")


def needs(variable, what):
    return unittest.skipUnless(os.environ[variable], f"needs {what}")


def has_fake(file):
    return (BUILD / "lib/gpumock" / file).exists()


def leaked_line(file):
    lines = (HERE / "sources" / file).read_text().splitlines()
    return f"{file}:{1 + [line.endswith('// leaked') for line in lines].index(True)}"


class Workspace(unittest.TestCase):
    """A folder with a blank in its name, which holds a copy of the consumer projects."""

    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.root = Path(tempfile.mkdtemp(prefix="gpumock package ")).resolve()
        cls.addClassCleanup(shutil.rmtree, cls.root)
        cls.addClassCleanup(subprocess.run, ["chmod", "-R", "u+w", cls.root], check=True)
        shutil.copytree(HERE, cls.root / "projects")
        cls.temporary = cls.root / "tmp"
        cls.temporary.mkdir()

    @classmethod
    def environment(cls, **variables):
        inherited = {name: os.environ[name] for name in INHERITED if name in os.environ}
        own = {"HOME": cls.root, "TMPDIR": cls.temporary} | variables
        return inherited | {name: str(value) for name, value in own.items()}

    @classmethod
    def sh(cls, *words, status=0, **variables):
        """Gives both outputs as one. A status of None accepts any."""
        done = subprocess.run(
            words,
            env=cls.environment(**variables),
            cwd=cls.root,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        if status not in (None, done.returncode):
            command = shlex.join(map(str, words))
            raise AssertionError(f"status {done.returncode} from {command}\n{done.stdout}")
        return done.stdout

    @classmethod
    def install(cls):
        """Installs under DESTDIR, then moves the tree and makes it read-only."""
        stage = cls.root / "stage"
        # With a component, the manifest of a real installation is left alone.
        options = ("--prefix", "/opt/first", "--component", "gpumock")
        cls.sh(TOOLS / "cmake", "--install", BUILD, *options, DESTDIR=stage)
        cls.prefix = (stage / "opt/first").rename(cls.root / "moved prefix")
        cls.left_in_stage = [path for path in stage.rglob("*") if path != stage / "opt"]
        cls.sh("chmod", "-R", "a-w", cls.prefix)
        cls.fakes = cls.prefix / LIBDIR / "gpumock"

    @classmethod
    def configure(cls, project, *options, status=0, **variables):
        """Gives the output with its lines joined, as CMake wraps its messages."""
        folders = ("-S", cls.root / "projects" / project, "-B", cls.root / project)
        flags = {"CFLAGS": "-g1", "CXXFLAGS": "-g1", "CUDAFLAGS": "-g"}
        output = cls.sh(TOOLS / "cmake", *folders, *options, status=status, **flags | variables)
        return " ".join(output.split())

    @classmethod
    def build(cls, project, *options, **variables):
        output = cls.configure(project, *options, **variables)
        if "CMake Warning" in output:
            raise AssertionError(output)
        cls.sh(TOOLS / "cmake", "--build", cls.root / project, **variables)

    @classmethod
    def ctest(cls, project, *options, **variables):
        """Gives the result of each test, and its output."""
        folder = ("--test-dir", cls.root / project)
        log = cls.sh(TOOLS / "ctest", *folder, "--verbose", *options, status=None, **variables)
        results, outputs = {}, {}
        for number, name, result in re.findall(r"Test +#(\d+): (\S+) \.*[ *]+([A-Za-z]+)", log):
            results[name] = result
            outputs[name] = "\n".join(re.findall(f"^{number}: (.*)", log, re.MULTILINE))
        if not results:
            raise AssertionError(log)
        return results, outputs

    @classmethod
    def compile_my_program(cls):
        program = cls.root / "my_program"
        source = cls.root / "projects/sources/my_program.c"
        version = "-DCL_TARGET_OPENCL_VERSION=300"
        cls.sh(os.environ["CC"], "-g", version, source, "-lOpenCL", "-o", program)
        return program

    def assert_finds_the_leak(self, command, program, **variables):
        output = self.sh(command, "run", "--", program, "leak", status=86, **variables)
        self.assertIn("platforms: 1, first: gpumock,", output)
        self.assertIn(leaked_line("my_program.c"), output)

    def assert_doctor_reaches_the_fake(self, command, fakes):
        output = self.sh(command, "doctor", OCL_ICD_VENDORS="/no/such/folder/")
        fake = re.escape(str(fakes / "libmock_opencl.so"))
        self.assertRegex(output, rf"with gpumock +{fake}\n.*\n +ok +the fake works")
        self.assertRegex(output, r"ok +OpenCL C compiles")
        return output

    def assert_only_leaks_fail(self, results, outputs):
        leaking = [name for name in results if re.search(r"(^|\.)[Ll]eak", name)]
        self.assertTrue(leaking)
        for name, result in results.items():
            self.assertEqual(result, "Failed" if name in leaking else "Passed", outputs[name])
        for name in leaking:
            self.assertIn("gpumock: error: leak", outputs[name])
