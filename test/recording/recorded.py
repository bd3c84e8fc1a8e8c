"""What the tests of floe-record and floe-replay share."""

import json
import os
import pathlib
import select
import shutil
import signal
import subprocess
import sys

HERE = pathlib.Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "programs"))

from shm_inspect_support import HOSTILE, ShmInspect  # noqa: E402
from support import PATIENCE, SOURCE, main, needs, setting  # noqa: E402

__all__ = ["HERE", "HOSTILE", "PATIENCE", "SOURCE", "Recorded", "drive_of", "main", "setting"]


def drive_of(*numbers):
    """What `drive listen` prints of the samples with these numbers."""
    lines = []
    for n in numbers:
        ego = f"ego {n} {n + 0.5:g} 2 base 7/{n} 0.25/{n % 2}"
        lines += [ego, f"scene road -1 {n}", f"plan {n}"]
    return lines


class Heard:
    """What `drive listen` has printed, with the samples in the order of their publishing."""

    def __init__(self, text):
        rows = [line.split(" ", 2) for line in text.splitlines()]
        samples = sorted((int(now), int(then), rest) for now, then, rest in rows if now != "0")
        columns = ([one[i] for one in samples] for i in range(3))
        self.times, self.original_times, self.lines = columns
        self.ticks = [int(rest.split()[1]) for now, _, rest in rows if now == "0"]


@needs("RECORD", "recording")
class Recorded(ShmInspect):
    def setUp(self):
        super().setUp()
        self.directory = self.scratch()
        self.file = self.directory / "drive.mcap"

    def read_error(self, process, text):
        """Its standard error, up to the end of the first line that holds `text`."""
        seen = b""
        while text.encode() not in seen:
            self.assertTrue(select.select([process.stderr], [], [], PATIENCE)[0], seen)
            line = process.stderr.readline()
            self.assertTrue(line, seen)
            seen += line
        return seen.decode()

    def recorder(self, *options, **how):
        process = self.start(setting("RECORD"), "-o", self.file, "--json", *options, **how)
        self.read_error(process, "domain " + self.domain)
        return process

    def end(self, recorder):
        """By topic: how many samples it has recorded, and how many it has missed."""
        recorder.send_signal(signal.SIGINT)
        return self.tallies(self.finish(recorder).stdout)

    def tallies(self, text):
        return {one["name"]: (one["samples"], one["missed"]) for one in json.loads(text)["topics"]}

    def pause(self, process):
        process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, process.pid, os.WSTOPPED)

    def drive(self, *words):
        return self.run_program(setting("DRIVE"), *map(str, words)).stdout

    def record_drive(self, count, *options, pause=0):
        recorder = self.recorder("--lossless", *options)
        self.drive("send", count, pause)
        return self.end(recorder)

    def replay(self, *options, status=0, files=None):
        return self.run_program(setting("REPLAY"), *(files or [self.file]), *options, status=status)

    def info(self, status=0, files=None):
        return self.tallies(self.replay("--check", "--json", status=status, files=files).stdout)

    def listener(self, mode="listen"):
        """Its output goes to a file, so that it never waits for this process."""
        self.heard = self.directory / "heard"
        with self.heard.open("w") as output:
            process = subprocess.Popen(
                [setting("DRIVE"), mode], env=self.env, stdin=subprocess.PIPE, stdout=output
            )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        self.wait_until(lambda: self.heard.read_text().startswith("ready\n"))
        return process

    def hush(self, listener):
        listener.stdin.close()
        self.assertEqual(listener.wait(PATIENCE), 0)
        return Heard(self.heard.read_text().split("\n", 1)[1])

    def hear(self, *options, mode="listen", rate="max", **how):
        listener = self.listener(mode)
        self.said = self.replay("--rate", rate, *options, **how).stderr
        return self.hush(listener)

    def makers(self, verb, path, description=None):
        """See makers.js."""
        modules = setting("NODE_MODULES")
        if not os.path.isdir(modules) or not all(map(shutil.which, ["node", "zstd", "lz4"])):
            self.skipTest("needs the packages that tools/dev test installs with npm")
        result = subprocess.run(
            ["node", HERE / "makers.js", verb, path],
            env=dict(self.env, NODE_PATH=modules),
            input=json.dumps(description),
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        self.assertEqual(result.returncode, 0, result.stderr)
        return json.loads(result.stdout or "null")
