"""Asks dpkg about the packages of this machine."""

import re
import subprocess


def dpkg_query(*words):
    return subprocess.run(["dpkg-query", *words], capture_output=True, text=True).stdout


def owner_of(file):
    """None for a file of no package."""
    real = str(file.resolve())
    # Where /lib is a link to /usr/lib, dpkg knows a file by only one of its paths.
    found = dpkg_query("--search", real, real.removeprefix("/usr"))
    owner = re.search(r"^([\w.+-]+)[:,]", found, re.MULTILINE)
    return owner and owner[1]


def names_in(field):
    return set(re.findall(r"(?:^|[,|])\s*([a-z0-9][\w.+-]+)", field))


def installed_with(depends):
    """The packages that a Depends field brings, with those that every system has."""
    columns = "${Package}\t${Essential}\t${Depends}, ${Pre-Depends}\n"
    rows = [line.split("\t") for line in dpkg_query("--show", "--showformat", columns).splitlines()]
    needs = {name: names_in(field) for name, _, field in rows}
    found = set()
    new = names_in(depends) | {name for name, essential, _ in rows if essential == "yes"}
    while new:
        found |= new
        new = {needed for name in new for needed in needs.get(name, ())} - found
    return found
