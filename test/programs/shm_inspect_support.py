"""What the tests of shm-inspect share."""

import ctypes
import json
import os

from support import ProgramTest, needs, objects_of, setting

# Clear the screen, set the title, a new line, a C1 control, right-to-left, JSON's own marks, and
# bytes that are not UTF-8.
HOSTILE = b'a\x1b[2J\x1b]0;x\x07\n\x7f\xc2\x9b\xe2\x80\xae"\\\xff\xc3'

SMALL = "[[segment]]\nmempool = [{ size = 1024, count = 10 }]\n"


@needs("SHM_INSPECT", "tools")
class ShmInspect(ProgramTest):
    def setUp(self):
        super().setUp()
        self.env.pop("NO_COLOR", None)

    def launch(self, *arguments, **options):
        return self.start(setting("SHM_INSPECT"), *arguments, **options)

    def inspect(self, *arguments, status=0, **options):
        return self.finish(self.launch(*arguments, **options), status)

    def json(self, *arguments, **options):
        return json.loads(self.inspect(*arguments, "--json", **options).stdout)

    def rows(self, *arguments, **options):
        """The lines of the tables, with single spaces."""
        lines = self.inspect(*arguments, **options).stdout.splitlines()
        return [" ".join(line.split()) for line in lines]

    def pools(self):
        return self.json("pools")["segments"][0]["pools"]

    def assert_harmless(self, text):
        self.assertTrue(text.replace("\n", "").isprintable(), repr(text))

    def configure(self, text):
        """Gives the processes that start from now on this configuration."""
        directory = self.scratch()
        directory.chmod(0o755)
        path = directory / "floe.toml"
        path.write_text(text)
        path.chmod(0o644)
        self.env["FLOE_CONFIG"] = str(path)
        self.addCleanup(self.env.pop, "FLOE_CONFIG", None)  # The sweep comes after the file goes.

    def member(self, *steps, under=(), **options):
        """See member.cpp for the steps."""
        process = self.start(*under, setting("MEMBER"), *steps, **options)
        self.read_until(process, "ready")
        return process

    def tell(self, member, steps):
        member.stdin.write(steps.encode() + b"\n")
        return self.read_until(member, "done")

    def pair(self):
        return (
            self.member("radar", "publish", "Radar/Front/Points", "Point"),
            self.member("planner", "subscribe", "Radar/Front/Points"),
        )

    def crash(self, member):
        member.kill()
        member.wait()

    def stranger(self, *groups):
        """The options that start a process as another user. Skips the test if none can."""
        options = dict(user=61001, group=61001, extra_groups=groups)
        try:
            self.inspect("--version", **options)
        except (OSError, AssertionError):
            self.skipTest("needs root, and a build that other users may run")
        # The usual sweep joins the domain, which not even root may do with any configuration.
        self.addCleanup(lambda: [os.unlink(path) for path in objects_of(self.domain)])
        return options

    def use_private_shm(self, size=None):
        """Gives this test an empty /dev/shm that nobody else sees. Skips it without root."""
        size = size or ("256m" if setting("QNX") else "32m")  # QNX commits each object whole.
        new_mount_namespace = 0x20000
        unshare = getattr(ctypes.CDLL(None), "unshare", None)
        if not unshare or unshare(new_mount_namespace) != 0:
            self.skipTest("needs root, for a private /dev/shm")
        self.run_program("mount", "--make-rprivate", "/")
        self.run_program("mount", "-t", "tmpfs", "-o", f"size={size}", "floe-test", "/dev/shm")
        self.addCleanup(self.run_program, "umount", "/dev/shm")
