"""The plugin's ctypes declarations say what control.h says."""

import ctypes
import re
from pathlib import Path

import pytest
from pytest_gpumock import control_h

ROOT = Path(__file__).parents[2]
HEADER = re.sub(
    r"/\*.*?\*/|\bconst\b",
    "",
    (ROOT / "harness/include/gpumock/control.h").read_text(),
    flags=re.DOTALL,
)
STRUCTS = {name: value for name, value in vars(control_h).items() if name.startswith("gpumock_")}
CONSTANTS = {name: value for name, value in vars(control_h).items() if name.startswith("GPUMOCK_")}
TYPES = {
    "void": None,
    "void*": ctypes.c_void_p,
    "char*": ctypes.c_char_p,
    "int": ctypes.c_int,
    "unsigned": ctypes.c_uint,
    "size_t": ctypes.c_size_t,
    "uint32_t": ctypes.c_uint32,
    "uint64_t": ctypes.c_uint64,
    "int64_t": ctypes.c_int64,
    **dict.fromkeys(re.findall(r"typedef enum (\w+)", HEADER), ctypes.c_int),
    **STRUCTS,
}


def type_named(name):
    name = name.strip()
    return TYPES[name] if name in TYPES else ctypes.POINTER(type_named(name.removesuffix("*")))


def declared(declaration):
    """The name and the type of a member or a parameter."""
    if function := re.fullmatch(r"(.+)\(\*(\w+)\)\((.*)\)", declaration.strip()):
        result, name, parameters = function.groups()
        return name, ctypes.CFUNCTYPE(type_named(result), *map(type_named, parameters.split(",")))
    kind, name, length = re.fullmatch(r"(.+)\s(\w+)(?:\[(\d+)\])?", declaration.strip()).groups()
    return name, type_named(kind) * int(length) if length else type_named(kind)


@pytest.mark.parametrize("name", STRUCTS)
def test_struct(name):
    members = re.search(rf"typedef struct {name} {{(.*?);\s*}}", HEADER, re.DOTALL)[1]
    assert STRUCTS[name]._fields_ == list(map(declared, members.split(";")))


@pytest.mark.parametrize("name", control_h.FUNCTIONS)
def test_function(name):
    result, parameters = re.search(rf"^(.+) {name}\(([^;]*)\);", HEADER, re.MULTILINE).groups()
    listed = [] if parameters == "void" else re.split(r",(?![^(]*\))", parameters)
    expected = (type_named(result), *(declared(parameter)[1] for parameter in listed))
    assert control_h.FUNCTIONS[name] == expected


@pytest.mark.parametrize("name", CONSTANTS)
def test_constant(name):
    assert CONSTANTS[name] == int(re.search(rf"\b{name} = (\d+)", HEADER)[1])


def test_the_package_has_the_version_of_the_project():
    version = re.search(r"project\(gpumock\s+VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())
    assert f'\nversion = "{version[1]}"\n' in (ROOT / "python/pyproject.toml").read_text()
