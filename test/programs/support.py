"""What the tests of the programs share. meson.build says where things are, in TEST_* variables."""

import glob
import os
import pathlib
import select
import subprocess
import sys
import tempfile
import time
import unittest
import uuid

SOURCE = pathlib.Path(__file__).resolve().parents[2]
PATIENCE = 60  # Seconds. It only ends a hang: no test asserts a speed.


def setting(name):
    return os.environ.get("TEST_" + name, "")


def needs(name, option):
    return unittest.skipUnless(setting(name), f"built with -D{option}=false")


def not_on_qnx(reason):
    return unittest.skipIf(setting("QNX"), reason)


def objects_of(domain):
    """The domain's objects in shared memory."""
    return glob.glob(f"/dev/shm/floe.{domain}") + glob.glob(f"/dev/shm/floe.{domain}.*")


class ProgramTest(unittest.TestCase):
    """Gives each test a domain of its own, and ends the processes that it started."""

    def setUp(self):
        self.domain = "test-" + uuid.uuid4().hex[:12]
        self.env = dict(os.environ, FLOE_DOMAIN=self.domain)
        self.env.pop("FLOE_CONFIG", None)
        self.addCleanup(self.sweep, self.domain)

    def sweep(self, domain):
        """Clears what killed members left, by joining and leaving."""
        if objects_of(domain):
            self.run_program(setting("MEMBER"), "sweeper", env=dict(self.env, FLOE_DOMAIN=domain))
        self.assertEqual(objects_of(domain), [])

    def scratch(self):
        directory = tempfile.TemporaryDirectory(prefix="floe-")
        self.addCleanup(directory.cleanup)
        return pathlib.Path(directory.name)

    def start(self, *command, env=None, **options):
        pipe = subprocess.PIPE
        process = subprocess.Popen(
            command, env=env or self.env, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, **options
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def finish(self, process, status=0):
        """Waits for the exit status. The output must be UTF-8."""
        out, err = (data.decode() for data in process.communicate(timeout=PATIENCE))
        self.assertEqual(process.returncode, status, f"{process.args}\n{out}{err}")
        return subprocess.CompletedProcess(process.args, status, out, err)

    def run_program(self, *command, status=0, **options):
        return self.finish(self.start(*command, **options), status)

    def read_until(self, process, text):
        """The process's output, up to the end of the first line that holds `text`."""
        seen = b""
        while not (seen.endswith(b"\n") and text.encode() in seen):
            ready, _, _ = select.select([process.stdout], [], [], PATIENCE)
            self.assertTrue(ready, f"no {text!r} after {seen!r}")
            byte = process.stdout.read(1)
            if not byte:
                self.fail(f"no {text!r} in {seen!r}: {process.stderr.read()!r}")
            seen += byte
        return seen.decode()

    def wait_until(self, condition):
        """The first true value of `condition()`."""
        deadline = time.monotonic() + PATIENCE
        while True:
            value = condition()
            if value:
                return value
            self.assertLess(time.monotonic(), deadline, "the condition never came true")
            time.sleep(0.01)


def main():
    """Runs the classes named on the command line, and reports each test in TAP."""
    classes = unittest.defaultTestLoader.loadTestsFromNames(sys.argv[1:], sys.modules["__main__"])
    tests = [test for suite in classes for test in suite]
    result = unittest.TextTestRunner(verbosity=2).run(unittest.TestSuite(tests))
    failed = [getattr(test, "test_case", test) for test, _ in result.failures + result.errors]
    # A failure outside any test, such as in setUpClass, fails them all.
    broken = any(test not in tests for test in failed)
    skipped = dict(result.skipped)
    print(f"1..{len(tests)}")
    for number, test in enumerate(tests, 1):
        verdict = "not ok" if broken or test in failed else "ok"
        note = f" # SKIP {skipped[test]}" if test in skipped else ""
        print(f"{verdict} {number} - {test.id().split('.')[-1]}{note}")
    sys.exit(0 if result.wasSuccessful() and tests else 1)
