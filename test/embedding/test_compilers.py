"""The public headers under strict settings, and GCC's and Clang's programs on one topic."""

import itertools
import os
import subprocess
import sys
import unittest

from embedded import HERE, EmbeddingTest, needs_programs
from support import SOURCE, main, setting

STRICT = "-fno-exceptions -fno-rtti -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror".split()

# The registry's first 64 bytes hold a counter that every heartbeat raises.
UNLOAD = """
import _ctypes, ctypes, os, pathlib, sys
plugin = ctypes.CDLL(sys.argv[1])
plugin.join_for_good()
_ctypes.dlclose(plugin._handle)
assert sys.argv[1] not in pathlib.Path("/proc/self/maps").read_text()
registry = os.open("/dev/shm/floe." + os.environ["FLOE_DOMAIN"], os.O_RDONLY)
pulses = set()
while len(pulses) < 10:
    pulses.add(os.pread(registry, 64, 0))
print("unloaded, and still beating")
"""


@needs_programs("g++", "clang++")
class Compilers(EmbeddingTest):
    def compile(self, compiler, standard):
        program = self.root / f"{compiler}-{standard}"
        library = setting("LIBRARY")
        self.build(
            *(compiler, f"-std={standard}", "-O1", *STRICT, f"-I{SOURCE}/include"),
            *(HERE / "every_template.cpp", library, "-pthread", "-lrt", "-o", program),
            f"-Wl,-rpath,{os.path.dirname(library)}",
        )
        return program

    def test_no_compiler_warns_and_each_publisher_matches_the_others_subscriber(self):
        for sender, receiver in ("g++", "clang++"), ("clang++", "g++"):
            publisher = self.compile(sender, "c++17")
            subscriber = self.start(self.compile(receiver, "c++20"))
            self.run_program(publisher, "publish")
            self.assertEqual(self.finish(subscriber).stdout, "4\n")

    def check(self, compiler, statement):
        command = compiler, "-std=c++17", "-fsyntax-only", f"-I{SOURCE}/include"
        source = f"-DSTATEMENT={statement}", HERE / "temporaries.cpp"
        return subprocess.run([*command, *source], capture_output=True, text=True, timeout=900)

    def test_a_reference_into_a_temporary_sample_is_to_a_copy_or_does_not_compile(self):
        copies = [
            "*small.take().value()",
            "**small.take()",
            "*small.take()",
            "small.take().value().header()",
            "slices.take().value()[0]",
        ]
        refused = [
            "*frames.take().value()",
            "**client.call(1, floe::forever)",
            "small.take().value()->id",
            "small.take()->header()",
            "slices.take().value().data()",
            "slices.take().value().begin()",
            "any.take().value().header()",
        ]
        safe = ";".join(
            f"static_assert(!std::is_reference_v<decltype({one})>); {one}" for one in copies
        )
        for compiler in "g++", "clang++":
            done = self.check(compiler, safe)
            self.assertEqual(done.returncode, 0, done.stderr)
        for compiler, one in zip(itertools.cycle(["g++", "clang++"]), refused):
            with self.subTest(one):
                done = self.check(compiler, f"const auto& kept = {one}")
                self.assertNotEqual(done.returncode, 0)
                self.assertIn("would dangle. Name it first", done.stderr)

    @unittest.skipIf(setting("LIBRARY").endswith(".a"), "the library is static")
    def test_a_plugin_that_is_unloaded_as_a_member_keeps_its_heartbeat(self):
        plugin, library = self.root / "plugin.so", setting("LIBRARY")
        self.build(
            *("clang++", "-std=c++17", "-shared", "-fPIC", "-fvisibility-inlines-hidden"),
            *(f"-I{SOURCE}/include", HERE / "plugin.cpp", library, "-o", plugin),
            f"-Wl,-rpath,{os.path.dirname(library)}",
        )
        host = self.start(sys.executable, "-c", UNLOAD, plugin)
        self.assertEqual(self.finish(host).stdout, "unloaded, and still beating\n")


if __name__ == "__main__":
    main()
