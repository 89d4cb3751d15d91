"""Uses gpumock as other projects do. CTest runs each class by itself."""

import json
import os
import re
import shutil
import sys
import unittest
from pathlib import Path

from debian_packages import installed_with, owner_of
from support import (
    BUILD,
    LIBDIR,
    RIGHT_VALUES,
    SOURCE,
    TOOLS,
    Workspace,
    has_fake,
    leaked_line,
    line_number,
    marked_line,
    needs,
    needs_program,
)

needs_cudart = unittest.skipUnless(has_fake("libcudart.so.13"), "needs the fake CUDA runtime")
MY_TESTS = {
    "Contexts.AreCounted",
    "Contexts.MayRaiseAnExpectedFinding",
    "Contexts.MayNeedAMachineOfTheirOwn",
    "Contexts.Leak",
}


class InstalledTree(Workspace):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.install()
        cls.command = cls.prefix / "bin/gpumock"
        cls.program = cls.compile_my_program()

    def compile_cudart_user(self, *options):
        sources = [self.sources / name for name in ("launcher.c", "cudart_user.c")]
        folders = ("-I", os.environ["CUDA_HEADERS"], "-L", self.fakes)
        self.sh(os.environ["CC"], *sources, *folders, *options, "-o", "cudart_user")
        return "./cudart_user"

    def configure_bare(self, *options, status):
        cleared = ("-DVERSION=", "-DCOMPONENTS=", "-DEXTRA_CODE=")
        headers = "-DGPUMOCK_CUDA_INCLUDE_DIR=" + os.environ["CUDA_HEADERS"]
        prefix = f"-DCMAKE_PREFIX_PATH={self.prefix}"
        return self.configure("bare", prefix, headers, *cleared, *options, status=status)

    def test_has_its_files_under_the_prefix(self):
        self.assertEqual(self.left_in_stage, [])
        for file in (
            "include/gpumock/control.h",
            "include/gpumock/runtime.hpp",
            f"{LIBDIR}/libgpumock.so.0",
            f"{LIBDIR}/libgpumock_gtest.a",
            f"{LIBDIR}/gpumock/libgpumock_clang.so",
            f"{LIBDIR}/gpumock/libgpumock_llvm.so",
            "share/doc/gpumock/LICENSE",
            "share/doc/gpumock/docs/installing.md",
            "share/gpumock/profiles/h100.json",
            "share/gpumock/python/pyproject.toml",
            "share/gpumock/python/pytest_gpumock/py.typed",
            "share/gpumock/suppressions/dpcpp.supp",
        ):
            self.assertTrue((self.prefix / file).exists(), file)

    def test_can_shadow_no_real_driver(self):
        public = [path.name for path in (self.prefix / LIBDIR).iterdir() if not path.is_dir()]
        self.assertEqual([name for name in public if not name.startswith("libgpumock")], [])

    def test_loads_nothing_from_the_build(self):
        for binary in (
            self.command,
            self.fakes / "gpumock-probe",
            self.prefix / LIBDIR / "libgpumock.so",
            *self.fakes.glob("*.so*"),
        ):
            libraries = self.sh("ldd", binary)
            self.assertNotIn(str(BUILD), libraries)
            self.assertNotIn("not found", libraries)
            for search_path in re.findall(r"PATH.*\[(.*)]", self.sh("readelf", "-d", binary)):
                self.assertNotIn("", search_path.split(":"), binary)
        for file in (*(self.prefix / LIBDIR / "cmake/gpumock").iterdir(), *self.fakes.glob("*.a")):
            self.assertNotIn(bytes(BUILD) + b"/", file.read_bytes(), file)

    def test_the_command_works_through_a_link(self):
        (self.root / "links").mkdir()
        (self.root / "links/gpumock").symlink_to(self.command)
        self.assert_finds_the_leak("gpumock", self.program, PATH=self.root / "links")

    def test_doctor_and_profile_find_their_probe(self):
        self.assert_doctor_reaches_the_fake(self.command, self.fakes)
        profile = self.sh(self.command, "run", "--", self.command, "profile", "--api", "opencl")
        self.assertIn('"CL_PLATFORM_NAME": "gpumock"', profile)

    @needs("KHRONOS_LOADER", "Khronos's loader")
    def test_the_command_works_under_khronos_loader(self):
        loader = {"LD_LIBRARY_PATH": os.environ["KHRONOS_LOADER"]}
        self.assertIn(loader["LD_LIBRARY_PATH"], self.sh("ldd", self.program, **loader))
        self.assert_finds_the_leak(self.command, self.program, **loader)

    def test_a_child_with_its_own_search_path_keeps_the_fake(self):
        output = self.sh(self.command, "run", "--", "env", "LD_LIBRARY_PATH=", self.program)
        self.assertIn("platforms: 1, first: gpumock,", output)

    def test_a_run_needs_no_temporary_folder(self):
        self.assert_finds_the_leak(self.command, self.program, TMPDIR="/no/such/folder")

    def test_a_crash_among_several_drivers_leaves_no_folder(self):
        (self.root / "crash.c").write_text(
            "#include <stdlib.h>\n"
            'void clGetExtensionFunctionAddress() { system("ls \\"$TMPDIR\\"; kill -9 $PPID"); }'
        )
        self.sh(os.environ["CC"], "-shared", "-fPIC", "crash.c", "-o", "crash.so")
        (self.root / "select.c").write_text(
            "#include <gpumock/control.h>\nint main() { return gpumock_select_drivers(); }"
        )
        libraries = self.prefix / LIBDIR
        folders = ("-I", self.prefix / "include", "-L", libraries, f"-Wl,-rpath,{libraries}")
        self.sh(os.environ["CC"], "select.c", *folders, "-lgpumock", "-o", "select")
        drivers = f"libmock_opencl.so:{self.root}/crash.so"
        self.assertIn("gpumock-", self.sh("./select", status=-9, OCL_ICD_FILENAMES=drivers))
        # The output ends when the remover does, as that shares it.
        self.assertEqual(list(self.temporary.iterdir()), [])

    @needs_cudart
    def test_the_static_runtime_finds_the_fakes(self):
        program = self.compile_cudart_user("-lcudart_static", "-ldl")
        self.sh(self.command, "run", "--", program, "leak", status=86)
        for variable, folder in (("PATH", self.command.parent), ("LD_LIBRARY_PATH", self.fakes)):
            self.assertIn("error: leak", self.sh(program, "leak", **{variable: folder}))

    @needs_cudart
    def test_the_fake_beats_a_programs_own_search_path(self):
        (self.root / "toolkit").mkdir()
        (self.root / "toolkit/libcudart.so.13").write_text("not a library")
        program = self.compile_cudart_user(
            "-lcudart", "-Wl,--disable-new-dtags,-rpath,$ORIGIN/toolkit"
        )
        self.assertIn("error: leak", self.sh(self.command, "run", "--", program, "leak", status=86))

    @needs_cudart
    def test_a_c_project_links_the_fakes(self):
        self.configure_bare(status=0)
        self.build("bare")
        results, outputs = self.ctest("bare")
        self.assertLessEqual({"cuda", "cudart", "cudart_static"}, set(results))
        self.assert_only_leaks_fail(results, outputs)
        self.assertIn("error: leak", self.sh("bare/cudart_static_user", "leak"))

    @needs("GOOGLETEST", "GoogleTest's sources")
    def test_the_harness_is_compiled_against_the_projects_own_googletest(self):
        googletest = shutil.copytree(os.environ["GOOGLETEST"], self.root / "another googletest")
        prefix = f"-DCMAKE_PREFIX_PATH={self.prefix}"
        self.configure("own_googletest", prefix, f"-DGOOGLETEST={googletest}")
        commands = json.loads((self.root / "own_googletest/compile_commands.json").read_text())
        harness = [
            entry["command"] for entry in commands if "gpumock_gtest.dir" in entry["command"]
        ]
        self.assertTrue(harness)
        for command in harness:
            self.assertIn(f"{googletest}/googlemock/include", command)

    @needs_program("pkg-config")
    def test_pkg_config_follows_a_moved_tree(self):
        self.assert_pkg_config_serves(self.prefix)

    @needs("CATCH2", "Catch2")
    def test_each_case_of_catch2_runs_on_the_fake(self):
        catch2 = "-DCatch2_DIR=" + os.environ["CATCH2"]
        self.build("catch2", f"-DCMAKE_PREFIX_PATH={self.prefix}", catch2)
        results, outputs = self.ctest("catch2")
        self.assertEqual(set(results), {"contexts.two_devices", "contexts.leak"})
        self.assert_only_leaks_fail(results, outputs)
        self.assertIn(leaked_line("catch2_tests.cpp"), outputs["contexts.leak"])

    def test_plain_ctest_runs_on_the_fake(self):
        self.build("plain_ctest", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.assert_tests_run_kernels(*self.ctest("plain_ctest", "-R", "^sines"), "OpenCL C")

        ctest = (
            self.command,
            "run",
            "--",
            TOOLS / "ctest",
            "--test-dir",
            "plain_ctest",
            "-V",
            "-R",
        )
        self.assertIn("100% tests passed", self.sh(*ctest, "unchanged$"))
        output = self.sh(*ctest, "unchanged.overrun", status=86)
        self.assert_names_the_overrun(output, "OpenCL C")

    def assert_signatures(self, compiler, c_header, header, prefix, *flags):
        (self.root / "api.c").write_text(f"#include <{c_header}>\n")
        declared = self.sh(os.environ["CC"], "-E", "-P", *flags, "api.c")
        names = set(re.findall(rf"\b{prefix}Error_t ({prefix}\w+) ?\(", declared))
        self.assertGreater(len(names), 200)
        # Only a function of the library, and no inline overload, has a C symbol to refer to.
        (self.root / "api.cpp").write_text(
            f"#include <gpumock/signatures.h>\n#include <{header}>\n"
            "#define TYPE_OF(f) GPUMOCK_SIGNATURE(GPUMOCK_OVERLOADED_##f, f)\n"
            "template <typename T> using Pointer = T*;\n"
            + "".join(f"Pointer<TYPE_OF({name})> to_{name} = {name};\n" for name in names)
        )
        flags = ("-w", "-c", "-I", self.prefix / "include", *flags)
        self.sh(*compiler, *flags, "api.cpp", TMPDIR=self.root.parent)
        self.assertLessEqual(names, set(re.findall(r"U (\w+)", self.sh("nm", "api.o"))))

    @needs("NVCC", "nvcc")
    def test_a_spy_has_a_signature_for_every_function_of_cudart(self):
        nvcc = (os.environ["NVCC"], "-x", "cu")
        headers = ("cuda_runtime_api.h", "cuda_runtime.h")
        self.assert_signatures(nvcc, *headers, "cuda", "-I", os.environ["CUDA_HEADERS"])

    @unittest.skipUnless(has_fake("libamdhip64.so.5"), "needs the fake HIP")
    def test_a_spy_has_a_signature_for_every_function_of_hip(self):
        headers = ("hip/hip_runtime_api.h", "hip/hip_runtime.h")
        self.assert_signatures([os.environ["CXX"]], *headers, "hip", "-D__HIP_PLATFORM_AMD__")

    def test_mistakes_in_a_project_are_named(self):
        code = "-DEXTRA_CODE="
        link = "add_executable(x ../sources/launcher.c)\ntarget_link_libraries(x gpumock::gtest)"
        for option, message in (
            ("-DVERSION=99", 'compatible with requested version "99"'),
            ("-DCOMPONENTS=opencl;metal", "has no component metal. Its fakes are: opencl"),
            (code + "gpumock_add_test(NAME x)", "expected NAME name COMMAND program"),
            (code + "gpumock_add_test(NAME x STRIKT COMMAND x)", 'unknown argument "STRIKT"'),
            (code + "gpumock_add_test(NAME x COMMAND x SEED)", "SEED needs a value"),
            (code + "gpumock_discover_tests(x)", "there is no target called x"),
            (code + "gpumock_discover_catch2_tests(x)", "there is no target called x"),
            (
                code + "add_custom_target(x)\ngpumock_discover_catch2_tests(x)",
                "include(Catch) must come first",
            ),
            (code + link, "gtest_needs_the_CXX_language"),
        ):
            with self.subTest(option):
                self.assertIn(message, self.configure_bare(option, status=1))


class InstalledConsumer(Workspace):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.install()
        cls.build("installed", f"-DCMAKE_PREFIX_PATH={cls.prefix}")
        cls.results, cls.outputs = cls.ctest("installed")

    def test_leaks_fail_with_their_lines(self):
        self.assertLessEqual(MY_TESTS, set(self.results))
        results = {name: self.results[name] for name in self.results if name != "strict_warning"}
        self.assert_only_leaks_fail(results, self.outputs)
        self.assertIn(leaked_line("my_tests.cpp"), self.outputs["Contexts.Leak"])
        self.assertIn(leaked_line("my_program.c"), self.outputs["leak"])

    def test_options_and_arguments_arrive(self):
        self.assertEqual(self.results["strict_warning"], "Failed")
        for name, text in (
            ("smoke", "platforms: 1, first: gpumock, devices: 1"),
            ("script", "platforms: 1, first: gpumock, devices: 1"),
            ("two_gpus", "<--input><my data>platforms: 1"),
            ("two_gpus", "devices: 2"),
            ("two_gpus", "Test timeout computed to be: 60"),
            ("odd_arguments", "<><a;b><--><$HOME ]]>"),
            ("known_leak", "1 suppressed"),
            ("warning", "warning: invalid-call"),
            ("strict_warning", "error: invalid-call"),
            ("Contexts.AreCounted.random", '"--schedule=random" "--seed=7"'),
            ("runtime", "released: 0"),
        ):
            self.assertIn(text, self.outputs[name])
        labelled, _ = self.ctest("installed", "-L", "random")
        self.assertEqual(set(labelled), {name + ".random" for name in MY_TESTS})

    def test_the_test_binary_runs_by_itself(self):
        output = self.sh("installed/my_tests", status=1)
        self.assertIn("running on the fake drivers", output)
        self.assertIn("[  PASSED  ] 3 tests", output)

    @needs("POCL", "PoCL")
    def test_real_drivers_are_chosen_at_test_time(self):
        names = "smoke|no_context|AreCounted$|ExpectedFinding$"
        expected = {"smoke": "Passed", "Contexts.AreCounted": "Passed", "no_context": "Skipped"}
        expected["Contexts.MayRaiseAnExpectedFinding"] = "Skipped"
        for real in (
            {"GPUMOCK_DRIVER": "real", "OCL_ICD_VENDORS": os.environ["POCL"]},
            {"OCL_ICD_FILENAMES": os.environ["POCL"], "OCL_ICD_VENDORS": "/no/such/folder/"},
        ):
            with self.subTest(real):
                results, outputs = self.ctest("installed", "-R", names, **real)
                self.assertEqual(results, expected)
                for name in ("smoke", "Contexts.AreCounted"):
                    self.assertIn("Portable Computing Language", outputs[name])

    def test_real_drivers_replace_the_fake_of_a_parent_process(self):
        command = (self.prefix / "bin/gpumock", "run", "--", "env", "GPUMOCK_DRIVER=real")
        output = self.sh(*command, "installed/my_tests", "--gtest_filter=*ExpectedFinding")
        self.assertRegex(output, r"running on this machine's drivers \((?!.*gpumock)")

    def test_an_unknown_driver_fails(self):
        results, outputs = self.ctest("installed", "-R", "smoke", GPUMOCK_DRIVER="reel")
        self.assertEqual(results, {"smoke": "Failed"})
        self.assertIn('unknown value "reel"', outputs["smoke"])


@needs("NVCC", "nvcc")
@needs_cudart
class CudaConsumer(Workspace):
    def test_every_way_to_link_reaches_the_fake(self):
        self.install()
        # nvcc is not sure to cope with a blank in this one.
        tools = {"CUDACXX": os.environ["NVCC"], "TMPDIR": self.root.parent}
        self.build("cuda", f"-DCMAKE_PREFIX_PATH={self.prefix}", **tools)
        results, outputs = self.ctest("cuda")
        self.assertEqual(len(results), 12)
        self.assert_only_leaks_fail(results, outputs)
        self.assertIn(leaked_line("kernel.cu"), outputs["my_app.leak"])
        # It is linked as it would be without gpumock.
        self.assertNotIn("libcudart", self.sh("ldd", "cuda/my_app"))
        # The project asks for machine code alone.
        flags = (self.root / "cuda/compile_commands.json").read_text()
        self.assertEqual(flags.count("code=[compute_80,sm_80]"), 2)
        self.assertIn("PASSED", self.sh("cuda/kernel_tests"))


class Archives(Workspace):
    def pack(self, generator, pattern):
        self.sh(TOOLS / "cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator)
        (archive,) = self.root.glob(pattern)
        return archive

    def assert_works(self, prefix):
        self.assert_finds_the_leak(prefix / "bin/gpumock", self.compile_my_program())
        shutil.rmtree(self.root / "bare", ignore_errors=True)
        self.configure("bare", f"-DCMAKE_PREFIX_PATH={prefix}", "-DCOMPONENTS=opencl")
        self.assertIn(f"gpumock_DIR:PATH={prefix}", (self.root / "bare/CMakeCache.txt").read_text())

    def test_the_tarball_runs_where_it_is_unpacked(self):
        archive = self.pack("TGZ", "*.tar.gz")
        self.sh("tar", "-xf", archive)
        self.assert_works(self.root / archive.name.removesuffix(".tar.gz"))

    @needs_program("dpkg-shlibdeps")
    def test_the_deb_names_its_needs_and_runs_where_it_is_unpacked(self):
        archive = self.pack("DEB", "*.deb")
        depends = self.sh("dpkg-deb", "--field", archive, "Depends")
        engine = ("libllvm15", "libclang-cpp15", "libclang-common-15", "libclc-15", "llvm-spirv-15")
        for package in ("libunwind8", "libdw1", "libfmt", "libstdc++6", *engine):
            self.assertIn(package, depends)
        self.assertNotRegex(depends, "cuda|nvidia|hip")
        # A shlibs file would offer the fakes to other packages as the real libraries.
        self.assertNotIn("shlibs", self.sh("dpkg-deb", "--info", archive))
        self.sh("dpkg-deb", "-x", archive, "unpacked")
        self.assert_works(self.root / "unpacked/usr")

        gpumock = self.root / "unpacked/usr/bin/gpumock"
        commands = self.compile_sines()
        self.assert_runs_kernels(gpumock, commands)
        if not shutil.which("strace"):
            self.skipTest("needs strace, to see what a run uses")
        runs = ((gpumock, "run", "--", *command) for command in commands.values())
        used = {owner_of(file) for run in runs for file in self.system_files_used(*run)} - {None}
        self.assertLessEqual({"libclc-15", "libclang-common-15-dev"}, used)
        self.assertEqual(used - installed_with(depends), set())


@needs("WHEEL_PYTHON", "the tools that build a wheel")
@needs("WHEEL_CLIENTS", "the wheels of pytest and the GPU packages")
class Wheel(Workspace):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        python = os.environ["WHEEL_PYTHON"]
        script = SOURCE / "cmake/build_wheel.py"
        cls.wheel = cls.sh(python, script, BUILD, "dist", "--cmake", TOOLS / "cmake").strip()
        cls.prefix = cls.root / "new environment"
        cls.python = cls.prefix / "bin/python"
        cls.command = cls.prefix / "bin/gpumock"
        cls.fakes = cls.prefix / LIBDIR / "gpumock"
        cls.sh(python, "-m", "venv", "--without-pip", cls.prefix)
        offline = ("--no-index", "--no-compile", "--find-links", os.environ["WHEEL_CLIENTS"])
        packages = (cls.wheel, "pyopencl", "cuda-bindings")
        cls.sh(python, "-m", "pip", "--python", cls.python, "install", *offline, *packages)
        cls.commands = cls.compile_sines()

    def pytest(self, name):
        output = self.sh(
            self.python, "-m", "pytest", "-v", "projects/sources", "-k", name, status=1
        )
        self.assertRegex(output, r"\[fits] PASSED")
        self.assertRegex(output, r"\[overruns] FAILED")
        self.assertIn("1 failed, 1 passed, 2 deselected", output)
        self.assertIn("error: out-of-bounds", output)
        return output

    def test_suits_any_python_3(self):
        self.assertRegex(self.wheel, r"^dist/gpumock-[\d.]+-py3-none-manylinux_")

    @unittest.skipUnless(shutil.which("dpkg-query"), "the licence texts come from dpkg")
    def test_bundled_libraries_have_their_licences(self):
        texts = [path.name for path in self.prefix.glob("lib/*/*/gpumock-*/licenses/*")]
        for name in ("libllvm", "libclc", "libdw", "libzstd", "Apache-2.0", "LICENSE"):
            self.assertTrue(any(text.startswith(name) for text in texts), name)

    def test_programs_run_kernels(self):
        self.assert_runs_kernels(self.command, self.commands)

    def test_pytest_runs_pyopencl(self):
        output = self.pytest("pyopencl")
        self.assertIn(f"<source>:{line_number('sines.cl', 'overrun')}", output)
        self.assertIn(marked_line("test_sines.py", "OpenCL launch"), output)

    @needs("NVCC", "nvcc")
    @needs_cudart
    def test_pytest_runs_cuda_bindings(self):
        self.nvcc("-ptx", self.sources / "sines.cu", "-o", "sines.ptx")
        output = self.pytest("cuda_bindings")
        self.assertIn(marked_line("sines.cu", "overrun"), output)
        self.assertIn(marked_line("test_sines.py", "CUDA launch"), output)

    @needs_program("strace")
    def test_uses_only_what_every_system_has(self):
        # What manylinux promises, the shell that starts the translator, and the program's loader.
        allowed = r"lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|z|OpenCL)\.so[.\d]*|sh"
        for kind, command in self.commands.items():
            with self.subTest(kind):
                used = self.system_files_used(self.command, "run", "--", *command)
                self.assertIn("libc.so.6", {file.name for file in used})
                self.assertEqual(
                    [file for file in used if not re.fullmatch(allowed, file.name)], []
                )

    def test_its_llvm_lives_with_the_systems(self):
        # The same version has the same symbols, and another has other layouts.
        same = Path(os.environ["LLVM_LIBRARY"]).resolve()
        installed = {path.resolve() for path in Path("/usr/lib").glob("llvm-*/lib/libLLVM-*.so")}
        for library in {same, max(installed | {same}, key=lambda path: path.name)}:
            with self.subTest(library):
                fresh = {"LD_PRELOAD": library, "XDG_CACHE_HOME": self.root / library.name}
                run = (self.command, "run", "--", *self.commands["OpenCL C"])
                self.assertIn(RIGHT_VALUES, self.sh(*run, **fresh))

    @needs_cudart
    def test_each_name_of_the_driver_leads_to_one_copy(self):
        code = (
            "from ctypes import *\n"
            "names = 'libcuda.so', 'libcuda.so.1'\n"
            "print('copies:', len({cast(CDLL(name).cuInit, c_void_p).value for name in names}))"
        )
        self.assertIn("copies: 1", self.sh(self.command, "run", "--", self.python, "-c", code))

    def test_a_real_driver_inherits_no_search_path(self):
        for file in ("../libgpumock.so.0", "libgpumock_core.so", "opencl-layer/libOpenCL.so.1"):
            self.assertNotIn("(RPATH)", self.sh("readelf", "-d", self.fakes / file))

    @needs("POCL", "PoCL")
    def test_the_layer_checks_a_real_driver(self):
        run = (self.command, "run", "--driver", "real", "--", self.compile_my_program(), "leak")
        output = self.sh(*run, status=86, OCL_ICD_VENDORS=os.environ["POCL"])
        self.assertIn("Portable Computing Language", output)
        self.assertIn(leaked_line("my_program.c"), output)

    def test_doctor_finds_all_that_it_needs(self):
        output = self.assert_doctor_reaches_the_fake(self.command, self.fakes)
        self.assertRegex(output, r"captured with .*/bundled/libunwind")

    def test_cmake_finds_it_by_the_path(self):
        path = f"{self.command.parent}:{os.environ['PATH']}"
        self.build("plain_ctest", PATH=path, CMAKE_PREFIX_PATH="")
        cache = (self.root / "plain_ctest/CMakeCache.txt").read_text()
        self.assertIn(f"gpumock_DIR:PATH={self.prefix}", cache)
        self.assert_tests_run_kernels(*self.ctest("plain_ctest", "-R", "^sines"), "OpenCL C")

    @needs_program("pkg-config")
    def test_pkg_config_finds_it(self):
        self.assert_pkg_config_serves(self.prefix)


class Embedding(Workspace):
    """add_subdirectory, as far as configuring shows."""

    def embed(self, *options, code="", status=0):
        project = self.root / "projects/parent"
        project.mkdir(exist_ok=True)
        (project / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.22)\nproject(parent C CXX)\n"
            f'add_subdirectory("{SOURCE}" gpumock)\n'
            f"add_executable(x ../sources/launcher.c)\n{code}\n"
        )
        return self.configure("parent", "-UGPUMOCK_*", "-UCMAKE_DISABLE_*", *options, status=status)

    def test_all_that_is_missing_is_named_at_once(self):
        missing = ("-DCMAKE_DISABLE_FIND_PACKAGE_CLI11=ON", "-DGPUMOCK_LIBCLC=")
        self.assertIn("apt-get install libcli11-dev libclc-15", self.embed(*missing, status=1))

    def test_a_fake_that_is_named_must_be_built(self):
        self.assertIn('unknown fake "opncl"', self.embed("-DGPUMOCK_FAKES=opncl", status=1))
        output = self.embed("-DGPUMOCK_FAKES=cuda", "-DGPUMOCK_CUDA_INCLUDE_DIR=", status=1)
        self.assertIn("has cuda, which cannot be built: No CUDA 13 cuda.h", output)

    def test_only_the_harness_needs_googletest(self):
        missing = "-DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON"
        self.embed(missing, code="target_link_libraries(x gpumock::runtime gpumock::control)")
        output = self.embed(missing, code="target_link_libraries(x gpumock::gtest)", status=1)
        self.assertIn("gtest_needs_GoogleTest_with_GoogleMock", output)

    @needs_cudart
    def test_cuda_alone_needs_nothing_of_opencl_and_keeps_its_plain_names(self):
        self.embed(
            "-DGPUMOCK_FAKES=cuda",
            "-DGPUMOCK_OPENCL_INCLUDE_DIR=",
            "-DGPUMOCK_CLANG_INCLUDE_DIR=",
            "-DGPUMOCK_CUDA_INCLUDE_DIR=" + os.environ["CUDA_HEADERS"],
            code="target_link_libraries(x gpumock::cuda gpumock::cudart gpumock::cudart_static)\n"
            "file(GENERATE OUTPUT name CONTENT $<TARGET_SONAME_FILE_NAME:mock_cuda>)",
        )
        self.assertEqual((self.root / "parent/name").read_text(), "libcuda.so.1")


@needs_program("ninja")
class Presets(Workspace):
    def test_each_kind_is_listed(self):
        for kind in ("build", "test"):
            listed = self.sh(TOOLS / "cmake", "-S", SOURCE, f"--list-presets={kind}")
            self.assertLessEqual({"debug", "asan", "tsan"}, set(re.findall(r'"(\w+)"', listed)))

    def test_release_is_optimised_and_has_no_tests(self):
        self.sh(TOOLS / "cmake", "-S", SOURCE, "-B", "release", "--preset", "release")
        commands = (self.root / "release/compile_commands.json").read_text()
        self.assertIn(" -O2 ", commands)
        self.assertNotIn(f"{SOURCE}/unittests/", commands)


class FetchingWorkspace(Workspace):
    def make_repository(self):
        """From the files as they are, since there may be no .git, or changes that it lacks."""
        repository = self.root / "gpumock.git"
        builds = [path.name for path in SOURCE.iterdir() if path == BUILD or path in BUILD.parents]
        git = ("git", "--git-dir", repository, "--work-tree", SOURCE, "-C", SOURCE)
        self.sh("git", "init", "--bare", "--initial-branch=main", repository)
        (repository / "info").mkdir(exist_ok=True)
        (repository / "info/exclude").write_text("".join(f"/{name}/\n" for name in builds))
        self.sh(*git, "add", "--all")
        self.sh(*git, "-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Snapshot")
        return repository.as_uri()

    def build_with_gpumock(self, project, **variables):
        # Compiling takes nearly all the time, and least with Clang and whole targets at once.
        quick = ("-DCMAKE_UNITY_BUILD=ON", "-DCMAKE_UNITY_BUILD_BATCH_SIZE=0")
        clang = {"CC": "clang", "CXX": "clang++"} if shutil.which("clang++") else {}
        url = f"-DGPUMOCK_URL={self.make_repository()}"
        self.build(project, url, *quick, CFLAGS="", CXXFLAGS="", **clang, **variables)


@needs_program("git")
@needs("NVCC", "nvcc")
@needs_cudart
class FetchedCudaConsumer(FetchingWorkspace):
    def test_runs_kernels(self):
        tools = {"CUDACXX": os.environ["NVCC"], "TMPDIR": self.root.parent}
        self.build_with_gpumock("fetched_cuda", **tools)
        self.assert_tests_run_kernels(*self.ctest("fetched_cuda"), "CUDA")


@needs_program("git")
class FetchedConsumer(FetchingWorkspace):
    def test_builds_what_was_asked_for_and_finds_the_bugs(self):
        self.build_with_gpumock("fetched")
        results, outputs = self.ctest("fetched")
        self.assert_tests_run_kernels(results, outputs, "OpenCL C")
        self.assertEqual(set(results), MY_TESTS | {"smoke"})
        self.assert_only_leaks_fail(results, outputs)
        self.assertIn(leaked_line("my_tests.cpp"), outputs["Contexts.Leak"])

        build = self.root / "fetched"
        libraries = {path.name for path in build.glob("_deps/gpumock-build/lib/**/lib*.so")}
        names = ("core", "llvm", "clang", "opencl_layer", "opencl_front")
        parts = {f"libgpumock_{part}.so" for part in names}
        self.assertEqual(libraries, {"libgpumock.so", "libmock_opencl.so", "libOpenCL.so", *parts})
        own = build / "_deps/gpumock-build"
        output = self.assert_doctor_reaches_the_fake(own / "bin/gpumock", own / "lib/gpumock")
        self.assertIn("this build has no libcuda.so.1", output)
        for unwanted in ("out/*", "compile_commands.json", "CPack*", "**/libgpumock_runtime.a"):
            self.assertEqual(list(build.glob(unwanted)), [])
        self.sh(TOOLS / "cmake", "--install", build, "--prefix", self.root / "prefix")
        self.assertFalse((self.root / "prefix").exists())


if __name__ == "__main__":
    result = unittest.main(exit=False).result
    if not result.wasSuccessful():
        sys.exit(1)
    sys.exit(77 if len(result.skipped) >= result.testsRun else 0)
