"""What a failure raises."""

from __future__ import annotations

from enum import Enum


class Word(str, Enum):
    """An enum whose members are equal to their names, and print as those."""

    def __str__(self) -> str:
        return self.name


class Errc(Word):
    """Why a call failed, as in C++. `error.code == "timed_out"` works too."""

    empty = "empty"
    timed_out = "timed_out"
    pool_exhausted = "pool_exhausted"
    out_of_memory = "out_of_memory"
    too_large = "too_large"
    limit_reached = "limit_reached"
    type_mismatch = "type_mismatch"
    permission_denied = "permission_denied"
    bad_config = "bad_config"
    config_mismatch = "config_mismatch"
    version_mismatch = "version_mismatch"
    corrupted = "corrupted"
    peer_gone = "peer_gone"
    bad_name = "bad_name"
    invalid_argument = "invalid_argument"
    no_such_domain = "no_such_domain"
    domain_deleted = "domain_deleted"
    forked = "forked"
    name_taken = "name_taken"
    delivery_mismatch = "delivery_mismatch"
    deadline_missed = "deadline_missed"
    not_offered = "not_offered"
    finished = "finished"
    system_error = "system_error"
    shut_down = "shut_down"


class Error(Exception):
    """A failure. Programs test its `code`, and its `message` gives people the cause and fix."""

    # It has no `__init__`, so that the native module can raise it without running Python code,
    # during which an exiting interpreter could end the thread.

    @property
    def code(self) -> Errc:
        """Its first argument."""
        return Errc(self.args[0])

    @property
    def message(self) -> str:
        """Its second argument."""
        return str(self.args[1])

    def __str__(self) -> str:
        return self.message


class FieldError(Error, ValueError):
    """A value does not fit its field. Nothing has been sent."""

    @property
    def field(self) -> str:
        """Such as "wheels[2].slip". Empty for the whole value."""
        return str(self.args[2])
