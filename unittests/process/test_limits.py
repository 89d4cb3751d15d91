"""Under `ulimit`, a program gets its API's out-of-memory code, or a message with the limit."""

import shutil

import pytest

OUT_OF_MEMORY = {"opencl": {"-4", "-5", "-6"}, "cuda": {"2"}}
MEGABYTES = 400


@pytest.fixture(params=["opencl", "cuda"])
def api(request, user):
    if not shutil.which(f"limits_{request.param}", path=user.variables["PATH"]):
        pytest.skip(f"the build has no {request.param}")
    return request.param


def run_limited(user, flag, api, *arguments, megabytes=MEGABYTES):
    script = f'ulimit {flag} {megabytes << 10} && exec "$@"'
    process = user.start(
        "gpumock", "run", "--", "sh", "-c", script, "sh", f"limits_{api}", *arguments
    )
    output, errors = process.communicate()
    return output.strip(), errors


@pytest.mark.parametrize("flag", ["-v", "-d"])
@pytest.mark.parametrize("size", [1, 100_000, 3 << 20, 70 << 20])
def test_running_out_is_explained(user, api, flag, size):
    code, errors = run_limited(user, flag, api, "keep", 10**7, size)
    assert "terminate" not in errors
    names_limit = f"under a limit of {MEGABYTES} MB (ulimit {flag})" in errors
    assert code in OUT_OF_MEMORY[api] or (names_limit and code != "0"), errors


@pytest.mark.parametrize("flag", ["-v", "-d"])
@pytest.mark.parametrize("size", [1 << 20, 12 << 20])
def test_freed_memory_does_not_count(user, api, flag, size):
    code, errors = run_limited(user, flag, api, "free", (MEGABYTES << 20) // size + 10, size)
    assert code == "0", errors


@pytest.mark.parametrize("flag", ["-v", "-d"])
def test_freed_memory_serves_other_sizes(user, api, flag):
    sizes = [megabytes << 20 for megabytes in (200, 100, 60, 30, 15, 7, 3, 200)]
    code, errors = run_limited(user, flag, api, "free", 1, *sizes, megabytes=900)
    assert code == "0", errors
