"""Installs into a scratch directory, and uses what is there as another project would."""

import shlex
import shutil
import unittest

from support import SOURCE, ProgramTest, main, needs, not_on_qnx, objects_of, setting


@unittest.skipUnless(shutil.which("meson"), "meson is not on the PATH")
@not_on_qnx("the imitation of QNX is not installed")
class Installed(ProgramTest):
    def setUp(self):
        super().setUp()
        self.root = self.scratch()
        self.env.pop("LD_LIBRARY_PATH", None)  # Meson points it at the build directory.
        self.run_program(
            "meson", "install", "--no-rebuild", "-C", setting("BUILD_DIR"), "--destdir", self.root
        )
        self.bin, self.lib, self.include = (
            self.root / setting(name).lstrip("/") for name in ("BINDIR", "LIBDIR", "INCLUDEDIR")
        )


class Files(Installed):
    def test_gives_the_library_every_header_and_floe_pc(self):
        def headers(directory):
            return sorted(path.relative_to(directory) for path in directory.rglob("*.h*"))

        self.assertTrue(any(path.is_file() for path in self.lib.glob("libfloe.*")))
        self.assertTrue((self.lib / "pkgconfig/floe.pc").is_file())
        self.assertEqual(headers(self.include), headers(SOURCE / "include"))

    @needs("SHM_INSPECT", "tools")
    def test_shm_inspect_finds_the_library_beside_it(self):
        program = self.bin / "shm-inspect"
        self.assertIn(self.domain, self.run_program(program, status=1).stderr)
        if shutil.which("ldd") and (self.lib / "libfloe.so").exists():
            self.assertIn(f"=> {self.root}/", self.run_program("ldd", program).stdout)


@unittest.skipIf(setting("SANITIZE") != "none", "a sanitized library needs sanitized programs")
class PkgConfig(Installed):
    def test_a_program_builds_and_runs(self):
        """The program is the camera example, which this also builds without OpenCV."""
        self.env.update(
            PKG_CONFIG_PATH=str(self.lib / "pkgconfig"),
            PKG_CONFIG_SYSROOT_DIR=str(self.root),
            LD_LIBRARY_PATH=str(self.lib),
        )
        query = ["--cflags", "--libs"] + ([] if any(self.lib.glob("*.so")) else ["--static"])
        flags = shlex.split(self.run_program("pkg-config", *query, "floe").stdout)
        compiler = setting("CXX").split("\n")
        sides = "publisher", "subscriber"
        for side in sides:
            source = SOURCE / f"examples/camera/{side}.cpp"
            self.run_program(*compiler, "-std=c++17", source, "-o", self.root / side, *flags)

        publisher, subscriber = [self.start(self.root / side) for side in sides]
        self.assertIn("drawn with memset", self.finish(publisher).stdout)
        self.assertIn("frame 10: bar at x = 1000", self.finish(subscriber).stdout)
        self.assertEqual(objects_of(self.domain), [])

    def test_a_c_program_builds_and_runs(self):
        self.env.update(PKG_CONFIG_PATH=str(self.lib / "pkgconfig"), PKG_CONFIG_SYSROOT_DIR=str(self.root))
        flags = shlex.split(self.run_program("pkg-config", "--cflags", "--libs", "floe").stdout)
        source, program = SOURCE / "test/embedding/c_app/single.c", self.root / "single"
        self.run_program("cc", "-std=c99", source, "-o", program, *flags, f"-Wl,-rpath,{self.lib}")
        self.assertEqual(self.run_program(program).stdout, "received 42\n")


if __name__ == "__main__":
    main()
