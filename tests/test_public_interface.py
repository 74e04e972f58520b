"""A program written against a release keeps working. Lines are added to the list, and never taken from it."""

import pytest

import public_interface
from conftest import ROOT

LISTED = set((ROOT / "tests" / "data" / "public-interface.txt").read_text(encoding="utf-8").splitlines())


@pytest.fixture(scope="module")
def present():
    return set(public_interface.lines())


def test_no_name_argument_command_or_flag_has_gone(present):
    assert sorted(line for line in LISTED - present if " requires " not in line) == []


def test_nothing_that_was_released_requires_more(present):
    required = [line.partition(" requires ")[0] for line in present - LISTED if " requires " in line]
    assert [name for name in required if name in LISTED or f"{name}()" in LISTED] == []


def test_what_is_new_is_listed(present):
    assert sorted(present - LISTED) == []
