"""Runs the C cases on the drop-in with no daemon, and the same program on iceoryx with its own."""

import os
import shutil
import signal
import subprocess
import sys
import unittest

from drop_in import POOLS, DropInTest, unsanitized
from support import PATIENCE, main, objects_of, setting

FATAL = {
    "fatal_without_a_runtime": "call iox_runtime_init first",
    "fatal_with_raw_options": "call their iox_*_options_init first",
    "fatal_for_a_second_server": "close that server",
    "fatal_for_a_polling_time_that_is_no_number": "a whole number of microseconds",
}


def may_run_in_real_time():
    code = "import os; os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(1))"
    probe = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=PATIENCE)
    return probe.returncode == 0


def with_cases(*lists):
    """Gives the class a test for each case in those lists."""

    def add(tests):
        for option in lists:
            names = subprocess.check_output([setting("CASES"), option], text=True, timeout=PATIENCE)
            assert names, f"{option} lists no case"
            for name in names.split():
                setattr(tests, "test_" + name, lambda self, name=name: self.run_case(name))
        return tests

    return add


@with_cases("--shared", "--floe")
class OnFloe(DropInTest):
    def run_case(self, name):
        self.env["FLOE_CONFIG"] = str(POOLS)
        if name.startswith("real_time_") and not may_run_in_real_time():
            self.skipTest("SCHED_FIFO needs root")
        if name in FATAL:
            result = self.run_program(setting("CASES"), name, status=-signal.SIGABRT)
            self.assertIn(FATAL[name], result.stderr)
        else:
            self.run_program(setting("CASES"), name)
            self.assertEqual(objects_of(self.domain), [])

    @unittest.skipIf(setting("SANITIZE") != "none", "a sanitizer owns the heap")
    def test_the_hot_path_allocates_nothing(self):
        self.run_program(setting("STEADY_STATE"))


@unsanitized
@with_cases("--shared")
class OnIceoryx(DropInTest):
    def run_case(self, name):
        self.use_iceoryx()
        self.run_program(setting("CASES"), name)


class Library(DropInTest):
    def symbols(self, library):
        lines = self.run_program("nm", "--dynamic", "--defined-only", library).stdout.splitlines()
        return {line.split()[-1] for line in lines}

    def test_exports_the_functions_of_iceoryx_and_nothing_else(self):
        del self.env["LD_LIBRARY_PATH"]
        loaded = self.run_program("ldd", setting("CASES")).stdout.split()
        original = loaded[loaded.index("libiceoryx_binding_c.so.2") + 2]
        self.assertFalse(os.path.samefile(original, setting("DROP_IN")))
        wanted = {name for name in self.symbols(original) if name.startswith("iox_")}
        self.assertEqual(self.symbols(setting("DROP_IN")), wanted)

    @unittest.skipUnless(shutil.which("meson") and setting("BUILD_DIR"), "there is no Meson build")
    def test_works_from_where_it_is_installed(self):
        root = self.scratch()
        build = setting("BUILD_DIR")
        self.run_program("meson", "install", "--no-rebuild", "-C", build, "--destdir", root)
        libdir = root / setting("LIBDIR").lstrip("/")
        self.assertEqual(list(libdir.glob("libiceoryx*")), [])
        self.env["LD_LIBRARY_PATH"] = str(libdir / "floe")
        loaded = self.run_program("ldd", setting("CASES")).stdout
        self.assertIn(f"=> {libdir}/floe/libiceoryx_binding_c.so.2", loaded)
        self.assertNotIn(f"=> {build}", loaded)
        self.run_program(setting("CASES"), "a_full_queue_drops_its_oldest")


if __name__ == "__main__":
    main()
