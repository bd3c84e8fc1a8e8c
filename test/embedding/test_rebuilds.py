"""Ways of embedding that build floe again, from the last commit."""

import hashlib
import os
import shutil
import subprocess
import unittest

from embedded import EmbeddingTest, needs_programs
from support import SOURCE, main

QUICKLY = "-Dunity=on", "-Dunity_size=1000"


@needs_programs("git", "meson")
@unittest.skipUnless((SOURCE / ".git").exists(), "needs a git checkout")
class Rebuilds(EmbeddingTest):
    def clone(self):
        self.build("git", "clone", "--quiet", SOURCE, self.root / "floe")
        return self.root / "floe"

    def build_app(self, wrap, *options):
        (self.app / "subprojects").mkdir(exist_ok=True)
        (self.app / "subprojects/floe.wrap").write_text(wrap)
        build = self.root / "build"
        self.build("meson", "setup", build, self.app, "--force-fallback-for=floe", *options)
        self.build("ninja", "-C", build)
        return build

    def weigh(self, *arguments):
        program = self.root / "weighed"
        self.build("g++", "-std=c++17", "-O2", "-s", "-Wl,--gc-sections", "-o", program, *arguments)
        return program.stat().st_size

    def run_in_empty_root(self, program):
        root = self.root / "empty"
        (root / "dev/shm").mkdir(parents=True)
        shutil.copy(program, root)
        rights = [] if os.geteuid() == 0 else ["unshare", "--map-root-user"]
        chroot = shutil.which("chroot", path="/usr/sbin:/usr/bin:/sbin")
        done = subprocess.run(
            [*rights, chroot, root, "/single"], env={}, capture_output=True, text=True, timeout=120
        )
        if done.returncode != 0 and done.stderr.startswith("unshare"):
            self.skipTest("needs root or user namespaces, for chroot")
        self.assertEqual((done.returncode, done.stdout), (0, "received 42\n"), done.stderr)
        self.assertEqual(list((root / "dev/shm").iterdir()), [])

    def test_a_git_subproject_gives_a_static_program_that_needs_only_dev_shm(self):
        build = self.build_app(
            f"[wrap-git]\nurl = file://{self.clone()}\nrevision = head\n",
            *(*QUICKLY, "-Ddefault_library=static", "-Dfloe:toml=false"),
            "-Dcpp_link_args=-static -Wl,--fatal-warnings",
        )
        file = self.root / "floe.toml"
        file.write_text("[general]\nversion = 1\n")
        refusal = self.run_program(build / "single", file, status=1).stdout
        self.assertRegex(refusal, f"^bad_config: {file}: .*no TOML parser")

        source = self.app / "single.cpp"
        floe = f"-I{SOURCE}/include", source, build / "subprojects/floe/lib/libfloe.a", "-lacl"
        added = self.weigh(*floe) - self.weigh("-DWITHOUT_FLOE", source)
        static = self.weigh("-static", *floe)
        print(f"# floe adds {added} bytes to a stripped program that shares libc")
        threaded = static - self.weigh("-static", "-DWITHOUT_FLOE", "-DWITH_THREAD", source)
        bare = static - self.weigh("-static", "-DWITHOUT_FLOE", source)
        print(f"# with its share of libc, {threaded} to a static one with a thread, else {bare}")
        self.assertLessEqual(max(added, threaded), 300_000)
        self.run_in_empty_root(build / "single")

    def test_the_dist_archive_works_as_a_subproject(self):
        source = self.clone()
        self.build("meson", "setup", "build", "-Dtests=false", "-Dtools=false", cwd=source)
        self.build("meson", "dist", "-C", "build", "--no-tests", cwd=source)
        (archive,) = (source / "build/meson-dist").glob("*.tar.xz")
        wrap = (
            f"[wrap-file]\ndirectory = {archive.name.removesuffix('.tar.xz')}\n"
            f"source_url = file://{archive}\nsource_filename = {archive.name}\n"
            f"source_hash = {hashlib.sha256(archive.read_bytes()).hexdigest()}\n"
        )
        # File by file, which shows that each has the includes that it needs.
        self.assert_talks(self.build_app(wrap, "-Doptimization=0") / "single")

    @needs_programs("dh", "dpkg-buildpackage", "cmake")
    def test_the_debian_packages_hold_what_a_program_needs(self):
        source = self.clone()
        self.env["DEB_BUILD_OPTIONS"] = "noopt"
        self.build(source / "tools/dev", "package")
        packages = list((source / "build-package").glob("*.deb"))
        names = sorted(package.name.split("_")[0] for package in packages)
        self.assertEqual(names, ["floe-tools", "libfloe-dev", "libfloe0"])
        stage = self.root / "stage"
        for package in packages:
            self.build("dpkg-deb", "--extract", package, stage)
        build = self.root / "build"
        self.build("cmake", "-G", "Ninja", "-S", self.app, "-B", build, f"-DCMAKE_PREFIX_PATH={stage}/usr")
        self.build("cmake", "--build", build)
        self.assert_talks(build / "single")
        self.assertIn("shm-inspect", self.run_program(stage / "usr/bin/shm-inspect", "--version").stdout)
        self.assertTrue((stage / "usr/share/man/man1/shm-inspect.1.gz").is_file())


if __name__ == "__main__":
    main()
