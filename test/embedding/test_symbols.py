"""What the shared library exports, and what it and the programs import."""

import json
import pathlib
import re
import unittest

from embedded import needs_programs
from support import SOURCE, ProgramTest, main, setting


@needs_programs("nm", "readelf")
@unittest.skipIf(setting("LIBRARY").endswith(".a"), "the library is static")
class Symbols(ProgramTest):
    def symbols(self, *options, file=setting("LIBRARY")):
        listing = self.run_program("nm", "-D", *options, file).stdout
        return [re.sub(r"^\w* +\w ", "", line).split("@")[0] for line in listing.splitlines()]

    def test_it_has_a_soname_and_exports_only_what_the_headers_declare(self):
        self.assertIn("[libfloe.so.0]", self.run_program("readelf", "-d", setting("LIBRARY")).stdout)
        headers = "".join(path.read_text() for path in (SOURCE / "include").rglob("*.hpp"))
        exported = self.symbols("--defined-only", "--demangle")
        self.assertGreater(len(exported), 50)
        c_header = (SOURCE / "include/floe/floe.h").read_text()
        c_functions = set(re.findall(r"^(?!typedef)\w.* (floe_\w+)\(", c_header, re.M))
        self.assertEqual({symbol for symbol in exported if symbol.startswith("floe_")}, c_functions)
        for symbol in set(exported) - c_functions:
            with self.subTest(symbol):
                self.assertTrue(symbol.startswith("floe::"))
                name = re.sub(r"\[abi:\w+\]", "", symbol.split("(")[0]).split("::")[-1]
                self.assertTrue(re.search(r"\W" + re.escape(name) + "([({]| =)", headers))

    def test_it_names_the_thread_functions_that_a_static_link_on_an_old_glibc_would_miss(self):
        listing = self.run_program("nm", "-D", setting("LIBRARY")).stdout
        for name in "create", "join", "detach":
            self.assertRegex(listing, rf" U pthread_{name}\b")

    @unittest.skipUnless(setting("QNX"), "only the imitation of QNX builds what QNX's command does")
    def test_all_that_is_built_for_qnx_imports_only_what_its_libc_has(self):
        lines = (SOURCE / "tools/cross/qnx-symbols.txt").read_text().splitlines()
        allowed = {line.split("#")[0].strip() for line in lines}
        listing = pathlib.Path(setting("BUILD_DIR"), "meson-info/intro-targets.json")
        # QNX's command builds no recorder: that needs zstd, LZ4 and libdeflate.
        left_out = {SOURCE / "test", SOURCE / "tools/recording"}
        files = [
            target["filename"][0]
            for target in json.loads(listing.read_text())
            if target["type"] != "static library"
            and left_out.isdisjoint(pathlib.Path(target["defined_in"]).resolve().parents)
        ]
        names = {pathlib.Path(file).name for file in files}
        self.assertLess({"libfloe.so.0.1.0", "floe-selftest", "shm-inspect", "node"}, names)
        for file in files:
            with self.subTest(file):
                imported = set(self.symbols("--undefined-only", file=file))
                foreign = {name for name in imported if not name.startswith(("_Z", "floe_"))}
                self.assertEqual(foreign - allowed, set())
                self.assertEqual({name for name in imported if "filesystem" in name}, set())


if __name__ == "__main__":
    main()
