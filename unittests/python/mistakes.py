"""Tests that test_sessions.py runs. Most must not pass."""

import pytest
from opencl import Buffer, api, make_buffer, make_context


@pytest.fixture(scope="module")
def context():
    context = make_context()
    yield context
    api.clReleaseContext(context)


@pytest.fixture
def leaky(context):
    make_buffer(context, 11)


def release_twice(context):
    buffer = make_buffer(context)
    api.clReleaseMemObject(buffer)
    api.clReleaseMemObject(buffer)


def test_leak(gpumock, context):
    make_buffer(context, 10)


def test_leak_in_an_earlier_fixture(leaky, gpumock):
    pass


@pytest.mark.gpumock
def test_retain_of_a_shared_object(context):
    api.clRetainContext(context)


def test_double_release(gpumock, context):
    release_twice(context)


def test_exception_after_a_finding(gpumock, context):
    held = Buffer(context)
    make_buffer(context, 0)
    del held


def test_missing_finding(gpumock):
    gpumock.expect_finding("race", match="bytes")


def test_skip(gpumock, context):
    make_buffer(context)
    pytest.skip()


@pytest.mark.xfail(strict=True)
def test_known_bug(gpumock, context):
    release_twice(context)


def test_correct(gpumock, context):
    assert gpumock.refcount(Buffer(context)) == 1
