"""Runs a copy of tools/dev among stand-ins, which only note their calls: nothing is installed."""

import shutil

from support import SOURCE, ProgramTest, main

INSTALL = "apt-get install --yes --no-install-recommends "


class Dev(ProgramTest):
    def setUp(self):
        super().setUp()
        self.root = self.scratch()
        self.log = self.root / "calls"
        self.log.touch()
        for directory in "bin", "tools", "build/tools":
            (self.root / directory).mkdir(parents=True)
        shutil.copy(SOURCE / "tools/dev", self.root / "tools")
        for name in "bash", "cat", "dirname", "env", "grep", "readlink", "sort":
            (self.root / "bin" / name).symlink_to(shutil.which(name))
        self.env["PATH"] = str(self.root / "bin")

        for name in "apt-get", "sudo", "ninja", "python3", "../build/tools/floe-demo":
            self.stand_in(name, f'echo "${{0##*/}}" "$@" >>"{self.log}"')
        self.use_meson("1.0.1")
        self.stand_in("id", "echo 0")
        self.stand_in("dpkg-query", "exit 1")
        self.stand_in("cmp", "exit 1")
        self.offer_all_but("libcatch2-dev")

    def use_meson(self, version):
        note = f'echo meson "$@" >>"{self.log}"'
        self.stand_in("meson", f'if [ "$1" = --version ]; then echo {version}; else {note}; fi')

    def offer_all_but(self, *packages):
        self.stand_in("apt-cache", f"case $2 in {'|'.join(packages)}) exit 100;; esac; echo Version: 1")

    def stand_in(self, name, script):
        path = self.root / "bin" / name
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)

    def dev(self, *arguments, status=0):
        """What it said, and the calls that it made."""
        result = self.run_program(self.root / "tools/dev", *arguments, status=status, cwd="/")
        return result.stderr, self.log.read_text().splitlines()

    def test_demo_installs_what_it_lacks_and_nothing_for_the_tests(self):
        said, calls = self.dev("demo")
        packages = "g++ pkg-config dpkg-dev libboost-dev libtoml11-dev"
        packages += " libcli11-dev nlohmann-json3-dev libzstd-dev liblz4-dev libdeflate-dev"
        self.assertIn(packages, said)
        self.assertEqual(
            calls,
            [
                "apt-get update",
                INSTALL + packages,
                "meson setup build -Dtools=true -Drecording=enabled -Dtests=false",
                "ninja -C build tools/shm-inspect/shm-inspect tools/recording/floe-record"
                " tools/recording/floe-replay tools/floe-demo",
                "floe-demo",
            ],
        )

    def test_test_turns_the_tests_on_and_passes_its_arguments(self):
        self.stand_in("dpkg-query", "echo installed")
        self.stand_in("g++", "")
        self.stand_in("pkg-config", "")
        self.stand_in("cmake", "")
        self.stand_in("npm", "")
        self.stand_in("cmp", "")
        (self.root / "build/build.ninja").touch()
        self.assertEqual(
            self.dev("test", "--suite", "programs")[1],
            [
                "ninja -C build build.ninja",
                "meson configure build -Dtests=true -Drecording=enabled -Dpython=auto",
                "ninja -C build",
                "meson test -C build --print-errorlogs --suite programs",
            ],
        )

    def test_catch2_comes_from_the_package_that_has_its_headers(self):
        self.assertIn(" catch2 relacy-dev", self.dev("test")[1][1])
        self.log.write_text("")
        self.stand_in("apt-cache", "echo Version: 3")
        self.assertIn(" libcatch2-dev relacy-dev", self.dev("test")[1][1])

    def test_bench_has_its_own_packages_and_directory(self):
        calls = self.dev("bench", "--help")[1]
        self.assertIn("libdeflate-dev libiceoryx-posh-dev libfastrtps-dev", calls[1])
        self.assertIn("meson setup build-bench -Dbench=true", calls[2])
        self.assertEqual(calls[-1], "python3 tools/bench/run.py --build build-bench --help")

    def test_a_user_installs_through_sudo_or_is_told_how(self):
        self.stand_in("id", "echo 1000")
        calls = self.dev("demo")[1]
        self.assertEqual(calls[0], "sudo apt-get update")
        self.assertRegex(calls[1], "^sudo .*" + INSTALL)
        (self.root / "bin/sudo").unlink()
        self.assertIn("As root, run: apt-get install g++", self.dev("demo", status=1)[0])

    def test_another_system_is_told_the_packages(self):
        (self.root / "bin/apt-get").unlink()
        said, calls = self.dev("demo")
        self.assertIn("libboost-dev", said)
        self.assertEqual(calls[-1], "floe-demo")

    def test_an_old_meson_is_named_with_the_way_to_a_newer_one(self):
        self.use_meson("0.56.2")
        said, calls = self.dev("demo", status=1)
        self.assertRegex(said, "(?s)Meson 0.56.2 is too old: floe needs 0.61.*pip3 install")
        self.assertRegex(calls[-1], "^apt-get install")
        self.use_meson("0.61.0")
        self.assertEqual(self.dev("demo")[1][-1], "floe-demo")

    def test_what_an_old_release_lacks_is_named_and_the_rest_installed(self):
        self.offer_all_but("libtoml11-dev", "libcli11-dev", "*iceoryx*", "cyclonedds-*")
        said, calls = self.dev("test")
        self.assertIn("has no libtoml11-dev: Meson downloads it", said)
        self.assertIn("has no cyclonedds-dev: what needs it is not built", said)
        self.assertRegex(calls[1], "libboost-dev.* git ca-certificates$")
        self.assertNotRegex(calls[1], "toml11|cli11|iceoryx|cyclone")

    def test_a_failed_installation_builds_nothing(self):
        self.stand_in("apt-get", "exit 100")
        said, calls = self.dev("demo", status=1)
        self.assertIn("could not install", said)
        self.assertEqual(calls, [])

    def test_wrong_usage_does_nothing(self):
        for arguments in (), ("dmeo",), ("demo", "extra"):
            said, calls = self.dev(*arguments, status=2)
            self.assertIn("Usage:", said)
            self.assertEqual(calls, [])


if __name__ == "__main__":
    main()
