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
RIGHT_VALUES = "64 of 64 values are right"


def needs(variable, what):
    return unittest.skipUnless(os.environ[variable], f"needs {what}")


def has_fake(file):
    return (BUILD / "lib/gpumock" / file).exists()


def needs_program(name):
    return unittest.skipUnless(shutil.which(name), f"needs {name}")


def line_number(file, comment):
    lines = (HERE / "sources" / file).read_text().splitlines()
    return 1 + [line.endswith((f"// {comment}", f"# {comment}")) for line in lines].index(True)


def marked_line(file, comment):
    return f"{file}:{line_number(file, comment)}"


def leaked_line(file):
    return marked_line(file, "leaked")


class Workspace(unittest.TestCase):
    """A folder with a blank in its name, which holds a copy of the consumer projects."""

    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.root = Path(tempfile.mkdtemp(prefix="gpumock package ")).resolve()
        cls.addClassCleanup(shutil.rmtree, cls.root)
        cls.addClassCleanup(subprocess.run, ["chmod", "-R", "u+w", cls.root], check=True)
        shutil.copytree(HERE, cls.root / "projects")
        cls.sources = cls.root / "projects/sources"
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
        source = cls.sources / "my_program.c"
        version = "-DCL_TARGET_OPENCL_VERSION=300"
        cls.sh(os.environ["CC"], "-g", version, source, "-lOpenCL", "-o", program)
        return program

    def assert_finds_the_leak(self, command, program, **variables):
        output = self.sh(command, "run", "--", program, "leak", status=86, **variables)
        self.assertIn("platforms: 1, first: gpumock,", output)
        self.assertIn(leaked_line("my_program.c"), output)

    @classmethod
    def compile_sines(cls):
        """Gives a command for each kind of kernel that this machine can compile."""
        version = "-DCL_TARGET_OPENCL_VERSION=300"
        source = cls.sources / "sines.c"
        cls.sh(os.environ["CC"], "-g", version, source, "-lOpenCL", "-lm", "-o", "sines")
        commands = {"OpenCL C": ("./sines", cls.sources / "sines.cl")}
        if clang := os.environ["SPIRV_COMPILER"]:
            options = ("-c", "-target", "spir64", "-emit-llvm", "-O0", "-gline-tables-only")
            cls.sh(clang, *options, cls.sources / "sines.cl", "-o", "sines.bc")
            cls.sh(os.environ["SPIRV_TRANSLATOR"], "sines.bc", "-o", "sines.spv")
            commands["SPIR-V"] = ("./sines", "sines.spv")
        if os.environ["NVCC"] and has_fake("libcudart.so.13"):
            cls.nvcc("-g", cls.sources / "sines.cu", "-o", "cuda_sines")
            commands["CUDA"] = ("./cuda_sines",)
        return commands

    @classmethod
    def nvcc(cls, *words):
        # It is not sure to cope with a blank in the temporary folder's name.
        cls.sh(os.environ["NVCC"], "-lineinfo", *words, TMPDIR=cls.root.parent)

    def system_files_used(self, *command):
        """What the command and its children open or start, outside the workspace."""
        trace = ("strace", "-f", "-z", "-qq", "-e", "trace=open,openat,execve", "-o", "trace")
        if problem := self.sh(*trace, "true", status=None):
            self.skipTest(f"strace does not work here: {problem}")
        # With a cache of its own, the run has to compile.
        self.sh(*trace, *command, XDG_CACHE_HOME=tempfile.mkdtemp(dir=self.root))
        names = re.findall(r'\((?:AT_FDCWD, )?"(/[^"]*)"', (self.root / "trace").read_text())
        others = (str(self.root), "/proc/", "/sys/", "/dev/", "/etc/")
        return {
            Path(name) for name in names if not name.startswith(others) and os.path.isfile(name)
        }

    def assert_names_the_overrun(self, output, kind):
        self.assertIn("error: out-of-bounds", output)
        kernel, host = ("sines.cu", "sines.cu") if kind == "CUDA" else ("sines.cl", "sines.c")
        name = "<source>" if kind == "OpenCL C" else kernel
        self.assertRegex(output, rf"in the kernel .*{name}:{line_number(kernel, 'overrun')}\b")
        self.assertIn(marked_line(host, "launch"), output)

    def assert_runs_kernels(self, gpumock, commands, **variables):
        for kind, command in commands.items():
            with self.subTest(kind):
                run = (gpumock, "run", "--", *command)
                self.assertIn(RIGHT_VALUES, self.sh(*run, **variables))
                self.assert_names_the_overrun(
                    self.sh(*run, "overrun", status=86, **variables), kind
                )

    def assert_tests_run_kernels(self, results, outputs, kind):
        """Takes those two tests out of the results."""
        self.assertEqual(results.pop("sines"), "Passed", outputs["sines"])
        self.assertIn(RIGHT_VALUES, outputs["sines"])
        self.assertEqual(results.pop("sines.overrun"), "Failed")
        self.assert_names_the_overrun(outputs["sines.overrun"], kind)

    def assert_pkg_config_serves(self, prefix):
        def ask(*options):
            folder = prefix / LIBDIR / "pkgconfig"
            return shlex.split(self.sh("pkg-config", *options, "gpumock", PKG_CONFIG_PATH=folder))

        flags = ("-DCL_TARGET_OPENCL_VERSION=300", *ask("--cflags", "--libs"), "-lOpenCL")
        self.sh(os.environ["CC"], SOURCE / "examples/control.c", *flags, "-o", "control")
        self.assertIn("failures: 1", self.sh("./control"))
        for variable, path in (
            ("command", "bin/gpumock"),
            ("fakesdir", f"{LIBDIR}/gpumock"),
            ("pkgdatadir", "share/gpumock"),
        ):
            self.assertEqual(Path(" ".join(ask("--variable", variable))).resolve(), prefix / path)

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
