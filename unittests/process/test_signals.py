"""Ctrl-C and its kin. A pipe that every process holds ends only when none is left."""

import fcntl
import os
import select
import shlex
import signal
import termios
import time
from pathlib import Path
from signal import SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, SIGUSR1

import pytest
from conftest import start_as_a_shell_does

PATIENCE = 20
TARGETS = pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["process", "group"])


def await_end(process):
    process.communicate(timeout=PATIENCE)
    return process.returncode


def names_of_children(process):
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    return [Path(f"/proc/{child}/comm").read_text().strip() for child in children]


def status_for(number):
    return -SIGKILL if number == SIGKILL else 128 + number


class Lifeline:
    """A named pipe, for processes whose output goes nowhere."""

    def __init__(self, user):
        user.variables["READY"] = str(user.folder / "ready")
        os.mkfifo(user.variables["READY"])
        self.pipe = os.open(user.variables["READY"], os.O_RDONLY | os.O_NONBLOCK)

    def read(self):
        assert select.select([self.pipe], [], [], PATIENCE)[0], "a process is still running"
        return os.read(self.pipe, 100)


@pytest.fixture
def lifeline(user):
    lifeline = Lifeline(user)
    yield lifeline
    os.close(lifeline.pipe)


@TARGETS
@pytest.mark.parametrize(
    "number", [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGKILL], ids=lambda n: n.name
)
def test_a_run_reports_and_leaves_no_orphan(user, opencl, send, number):
    grandchild = f"exec process_host open {shlex.quote(str(opencl))} mistakes wait"
    run = user.start("gpumock", "run", "--json", "report.json", "process_host", "shell", grandchild)
    assert run.stdout.readline() == "ready\n"
    send(run.pid, number)
    assert await_end(run) == status_for(number)
    assert user.rules() == {"race"}
    assert user.report()["summary"]["signal"] == number


def test_what_ignores_the_interrupt_is_killed(user):
    run = user.start("gpumock", "run", "process_host", "shell", "trap '' INT; process_host wait")
    assert run.stdout.readline() == "ready\n"
    os.killpg(run.pid, SIGINT)
    assert await_end(run) == 128 + SIGINT


def test_a_daemon_is_spared(user):
    run = user.start(
        "gpumock", "run", "process_host", "shell", "setsid sh -c 'echo ready; head -n1'", stdin=-1
    )
    assert run.stdout.readline() == "ready\n"
    run.terminate()
    assert run.wait(PATIENCE) == 128 + SIGTERM
    assert run.communicate("alive\n")[0] == "alive\n"


@TARGETS
def test_the_program_gets_an_interrupt_once(user, send):
    run = user.start("gpumock", "run", "process_host", "count-interrupts")
    assert run.stdout.readline() == "ready\n"
    # It starts just after the program.
    while "signal-witness" not in names_of_children(run):
        time.sleep(0.01)
    # The program takes the group's signal before the command can add its own.
    run.send_signal(signal.SIGSTOP)
    send(run.pid, SIGINT)
    if send is os.killpg:
        assert run.stdout.readline() == "ready\n"
    run.send_signal(signal.SIGCONT)
    run.send_signal(SIGUSR1)
    assert await_end(run) == 1


@pytest.mark.parametrize("command", ["run", "sweep"])
def test_ctrl_c_on_a_terminal_stops_the_script_too(user, lifeline, command):
    keyboard, terminal = os.openpty()

    def take_terminal():
        start_as_a_shell_does()
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)

    script = f"gpumock {command} --json report.json -- sh -c 'exec process_host wait >\"$READY\"'"
    shell = user.start("bash", "-c", f"{script}; exit 0", stdin=terminal, prepare=take_terminal)
    assert lifeline.read() == b"ready\n"
    os.write(keyboard, b"\x03")
    assert await_end(shell) == -SIGINT
    assert lifeline.read() == b""
    assert user.report()["version"] == 1
    os.close(keyboard)
    os.close(terminal)


@TARGETS
@pytest.mark.parametrize("number", [SIGINT, SIGTERM, SIGQUIT, SIGKILL], ids=lambda n: n.name)
def test_a_sweep_leaves_no_orphan(user, opencl, lifeline, send, number):
    # It waits in the run with the first fault.
    script = 'process_host open "$0" work || { process_host wait >"$READY"; true; }'
    sweep = user.start(
        "gpumock",
        "sweep",
        "-j1",
        "--timeout=60",
        "--json",
        "report.json",
        "--",
        "sh",
        "-c",
        script,
        opencl,
    )
    assert lifeline.read() == b"ready\n"
    send(sweep.pid, number)
    assert await_end(sweep) == status_for(number)
    assert lifeline.read() == b""
    assert number == SIGKILL or user.report()["summary"]["faults"] > 0


@pytest.mark.parametrize("command", ["run", "sweep"])
def test_a_hang_up_is_ignored_under_nohup(user, lifeline, command):
    os.mkfifo(user.folder / "go")
    script = 'exec 9<>go; echo ready >"$READY"; read line <&9'
    process = user.start("nohup", "gpumock", command, "--", "sh", "-c", script)
    assert lifeline.read() == b"ready\n"
    os.killpg(process.pid, SIGHUP)
    with open(user.folder / "go", "r+b", buffering=0) as go:
        go.write(b"\n")
        assert await_end(process) == 0


@TARGETS
@pytest.mark.parametrize("number", [SIGINT, SIGTERM, SIGKILL], ids=lambda n: n.name)
def test_a_tests_own_process_ends_with_its_parent(user, lifeline, send, number):
    tests = user.start("process_waiting_test")
    assert lifeline.read() == b"ready\n"
    send(tests.pid, number)
    assert await_end(tests) == -number
    assert lifeline.read() == b""
