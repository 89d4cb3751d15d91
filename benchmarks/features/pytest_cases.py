"""One body as many pytest cases. table.py runs them with gpumock's fixture and without."""

import ctypes
import os

import pytest

WORK = ctypes.CDLL(os.environ["WORK_LIBRARY"])
WORK.open_driver(os.environb[b"WORK_DRIVER"])


@pytest.mark.parametrize("number", range(int(os.environ["WORK_TESTS"])))
def test_transfers(number: int) -> None:
    WORK.do_feature(b"transfers", ctypes.c_size_t(int(os.environ["WORK_SIZE"])))
