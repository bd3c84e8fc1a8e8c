"""floe-selftest on systems that lack one thing each."""

import contextlib
import glob
import pathlib
import re
import signal
import unittest

from support import PATIENCE, ProgramTest, main, setting

# What is broken: the probe that must be the first to fail, and part of the cause that it gives.
FAULTS = {
    "inodes": ("stable inode numbers", "several inode numbers"),
    "growing": ("an object can grow", "CONFIG_TMPFS"),
    "owner death": ("owner's death", "EOWNERDEAD"),
    "semaphores": ("share a semaphore", "sem_init"),
    "ACLs": ("ACLs", "CONFIG_TMPFS_POSIX_ACL"),
    "file locks": ("file locks", "CONFIG_FILE_LOCKING"),
}


def files_of(selftest):
    return glob.glob(f"/dev/shm/floe?selftest-{selftest.pid}-*")


def states_in_session(session):
    states = set()
    for path in pathlib.Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            state, _, _, its_session = path.read_text().rpartition(")")[2].split()[:4]
            if int(its_session) == session:
                states.add(state)
    return states


@unittest.skipUnless(setting("BROKEN_SYSTEM"), "needs glibc, a shared libc and no sanitizer")
class Probes(ProgramTest):
    def test_the_first_failure_names_what_the_system_lacks_and_nothing_is_left(self):
        faults = dict(FAULTS)
        if setting("PLATFORM") == "posix":
            del faults["file locks"]
        broken = dict(self.env, LD_PRELOAD=setting("BROKEN_SYSTEM"))
        runs = {
            part: self.start(setting("SELFTEST"), env=dict(broken, TEST_BROKEN=part))
            for part in faults
        }
        for part, (probe, cause) in faults.items():
            with self.subTest(part):
                report = runs[part].communicate(timeout=PATIENCE)[0].decode()
                self.assertEqual(runs[part].returncode, 1, report)
                first = re.search(r"((?:# .*\n)*)not ok .*", report)
                self.assertIn(cause, first[1], report)
                self.assertIn(probe, first[0].splitlines()[-1], report)
                self.assertEqual(files_of(runs[part]), [])

    def test_an_interrupt_leaves_no_file_and_no_process(self):
        process = self.start(setting("SELFTEST"), start_new_session=True)
        self.wait_until(lambda: "T" in states_in_session(process.pid))  # The peer that it stops.
        process.send_signal(signal.SIGINT)
        self.finish(process, status=128 + signal.SIGINT)
        self.assertEqual(files_of(process), [])
        self.wait_until(lambda: states_in_session(process.pid) <= {"Z"})

    def test_an_argument_is_refused(self):
        self.assertIn("Usage", self.run_program(setting("SELFTEST"), "--all", status=2).stderr)


if __name__ == "__main__":
    main()
