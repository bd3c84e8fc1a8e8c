"""Ways of embedding that build floe again, from the last commit."""

import hashlib
import json
import os
import pathlib
import shlex
import shutil
import subprocess
import unittest

from embedded import HERE, EmbeddingTest, needs_programs
from support import SOURCE, main, setting

QUICKLY = "-Dunity=on", "-Dunity_size=1000"
FULLY_STATIC = "-static", "-Wl,--fatal-warnings"


@needs_programs("git", "meson")
@unittest.skipUnless((SOURCE / ".git").exists(), "needs a git checkout")
class Rebuilt(EmbeddingTest):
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

    def build_with_cmake(self, prefix, *options, app=None):
        build = self.scratch()
        prefix = f"-DCMAKE_PREFIX_PATH={prefix}"
        self.build("cmake", "-G", "Ninja", "-S", app or self.app, "-B", build, prefix, *options)
        self.build("cmake", "--build", build)
        return build / "single"

    def build_with_pkg_config(self, query, *options, in_c=False):
        flags = shlex.split(self.build("pkg-config", "--cflags", "--libs", *query, "floe").stdout)
        program = self.scratch() / "single"
        command = "g++", "-std=c++17", self.app / "single.cpp"
        if in_c:
            command = "gcc", "-std=c99", HERE / "c_app/single.c"
        self.build(*command, "-o", program, *flags, *options)
        return program

    def run_in_empty_root(self, program):
        root = self.scratch()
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


class Rebuilds(Rebuilt):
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
        floe = f"-I{SOURCE}/include", source, build / "subprojects/floe/lib/libfloe.a"
        added = self.weigh(*floe) - self.weigh("-DWITHOUT_FLOE", source)
        static = self.weigh("-static", *floe)
        print(f"# floe adds {added} bytes to a stripped program that shares libc")
        threaded = static - self.weigh("-static", "-DWITHOUT_FLOE", "-DWITH_THREAD", source)
        bare = static - self.weigh("-static", "-DWITHOUT_FLOE", source)
        print(f"# with its share of libc, {threaded} to a static one with a thread, else {bare}")
        self.assertLessEqual(max(added, threaded), 390_000)
        self.build("g++", "-std=c++17", "-O2", "-Wl,--gc-sections", "-o", self.root / "named", *floe)
        symbols = self.build("nm", "--demangle", self.root / "named").stdout
        self.assertIn("PublisherCore::", symbols)
        for unused in "ServerCore::", "ClientCore::", "DiscoveryCore::", "Monitor::", "toml::":
            self.assertNotIn(unused, symbols)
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

    @needs_programs("cmake", "pkg-config")
    def test_a_static_installation_works_through_pkg_config_and_cmake(self):
        source, prefix = self.clone(), self.root / "prefix"
        self.build(
            *("meson", "setup", "build", f"--prefix={prefix}", "--libdir=lib", "-Doptimization=0"),
            *("-Ddefault_library=static", "-Dunity=on", "-Dauto_features=disabled"),
            *("-Dtools=false", "-Dexamples=false", "-Dtests=false"),
            cwd=source,
        )
        self.build("meson", "install", "-C", "build", cwd=source)
        shutil.rmtree(source)
        self.run_program(prefix / "bin/floe-selftest")
        self.env["PKG_CONFIG_PATH"] = str(prefix / "lib/pkgconfig")
        self.assert_talks(self.build_with_pkg_config([]))
        self.assert_talks(self.build_with_cmake(prefix))
        self.assert_talks(self.build_with_pkg_config([], in_c=True))
        self.assert_talks(self.build_with_cmake(prefix, app=HERE / "c_app"))
        self.run_in_empty_root(self.build_with_pkg_config(["--static"], *FULLY_STATIC))

    @unittest.skipUnless(setting("PYTHON"), "built with -Dpython=off")
    def test_pip_installs_the_git_url_as_a_package_that_needs_only_numpy(self):
        home = self.root / "venv"
        self.build(setting("PYTHON"), "-m", "venv", "--system-site-packages", "--without-pip", home)
        python, source = home / "bin/python", self.clone()
        if subprocess.run([python, "-c", "import mesonpy, pip"]).returncode != 0:
            self.skipTest("needs meson-python and pip")
        self.build(
            *(python, "-m", "pip", "install", "--no-build-isolation", "--no-index", "--no-cache-dir"),
            *("--config-settings=setup-args=-Doptimization=0", f"git+file://{source}"),
        )
        shutil.rmtree(source)
        self.assertIn("the square is 144", self.run_program(python, SOURCE / "examples/python/tour.py").stdout)
        (package,) = home.glob("lib/*/site-packages/floe")
        sources = {path.name for path in (SOURCE / "lib/adapters/python/floe").iterdir() if path.is_file()}
        self.assertEqual(sources - {path.name for path in package.iterdir()}, {"meson.build"})
        needed = self.build("readelf", "-d", *package.glob("*.so")).stdout
        self.assertNotRegex(needed, "libfloe|zstd|lz4|deflate")

    def test_a_unity_build_of_any_size_finds_its_objects(self):
        build = self.root / "build"
        self.build("meson", "setup", build, self.clone(), "-Dunity=on", "-Dauto_features=disabled")
        for size in 4, 2, 3:
            self.build("meson", "setup", "--reconfigure", build, self.root / "floe", f"-Dunity_size={size}")
            self.build("ninja", "-C", build, "-n")


class Packages(Rebuilt):
    @needs_programs("dh", "dpkg-buildpackage", "cmake", "pkg-config")
    def test_the_debian_packages_hold_all_that_meson_installs(self):
        source = self.clone()
        self.env["DEB_BUILD_OPTIONS"] = "noopt"
        self.build(source / "tools/dev", "package")
        packages = list((source / "build-package").glob("*.deb"))
        names = sorted(package.name.split("_")[0] for package in packages)
        self.assertEqual(names, ["floe-gateway", "floe-iceoryx", "floe-tools", "libfloe-dev", "libfloe0"])
        stage = self.root / "stage"
        for package in packages:
            self.build("dpkg-deb", "--extract", package, stage)
        shutil.rmtree(source)

        # By the build that runs this test, which has every part that is on by default.
        installed = pathlib.Path(setting("BUILD_DIR"), "meson-info/intro-installed.json")
        wanted = {os.path.basename(path) for path in json.loads(installed.read_text()).values()}
        carried = {path.name.removesuffix(".gz") for path in stage.rglob("*")}
        self.assertEqual((wanted | {"libfloe.a", "floe-gateway"}) - carried, set())
        for program in "shm-inspect", "floe-gateway":
            self.assertIn(program, self.run_program(stage / "usr/bin" / program, "--version").stdout)

        self.assert_talks(self.build_with_cmake(stage / "usr"))
        static = "-DFLOE_TARGET=floe::static", "-DCMAKE_EXE_LINKER_FLAGS=" + " ".join(FULLY_STATIC)
        self.assert_talks(self.build_with_cmake(stage / "usr", *static))
        (directory,) = stage.glob("usr/lib/*/pkgconfig")
        self.env.update(PKG_CONFIG_PATH=str(directory), PKG_CONFIG_SYSROOT_DIR=str(stage))
        self.assert_talks(self.build_with_cmake(stage / "usr", *static, app=HERE / "c_app"))
        self.run_in_empty_root(self.build_with_pkg_config(["--static"], *FULLY_STATIC, in_c=True))
        self.assert_talks(self.build_with_pkg_config([], f"-Wl,-rpath,{directory.parent}", in_c=True))
        self.run_in_empty_root(self.build_with_pkg_config(["--static"], *FULLY_STATIC))


if __name__ == "__main__":
    main()
