"""shm-inspect top, on a terminal and in a pipe."""

import json
import os
import re
import signal

from shm_inspect_support import SMALL, ShmInspect
from support import PATIENCE, main
from terminal import Terminal

HOME = b"\x1b[H"


class Top(ShmInspect):
    def frame(self, terminal):
        """The rows of the next whole frame, without escape sequences."""
        seen = b""
        while seen.count(HOME) < 2:
            seen += terminal.read()
        return re.sub(r"\r|\x1b\[\??\d*[a-zA-Z]", "", seen.split(HOME)[1].decode()).split("\n")

    def frame_of_height(self, terminal, rows):
        return self.wait_until(lambda: len(frame := self.frame(terminal)) == rows and frame)

    def test_json_counts_every_sample_and_loss(self):
        self.member("slow", "await", "t", "keep_latest", "4")
        writer = self.member("writer", "offer", "t", "plain", "send", "2", "1000")
        top = self.launch("top", "--json", "-i.05")

        def traffic():
            return json.loads(self.read_until(top, "traffic"))["traffic"][0]

        first = traffic()
        self.assertEqual([first[key] for key in ("samples", "rate", "lost")], [0, 0, 0])
        self.tell(writer, "send 50 1000")
        samples = 0
        while samples < 50:
            now = traffic()
            samples += now["samples"]
            self.assertAlmostEqual(now["bandwidth"], now["rate"] * 1000, places=3)
            self.assertLessEqual(now["rate"], now["samples"] / 0.049)
            self.assertEqual(now["rate"] > 0, now["samples"] > 0)
        now = traffic()
        self.assertEqual((samples, now["unread"], now["capacity"], now["lost"]), (50, 4, 4, 48))
        self.assertEqual(len(self.json("participants")["participants"]), 2)

    def test_a_pipe_gets_plain_frames_with_pool_bars(self):
        self.configure(SMALL)
        self.member("writer", "offer", "other", "plain", "offer", "t", "plain", "loan", "5", "100")
        text = self.inspect("top", "t", "-n2", "-i.01").stdout
        self.assert_harmless(text)
        self.assertEqual(len(re.findall(r"\[#{10}[- ]{10}\] +5/10", text)), 2)
        self.assertEqual(len(re.findall(r"^t +1 +0 +0.0 Hz", text, re.MULTILINE)), 2)
        self.assertNotIn("other", text)

    def test_it_ends_with_its_reader(self):
        self.member("here")
        top = self.launch("top", "-i.01")
        self.read_until(top, "Domain")
        top.stdout.close()
        self.assertEqual((top.wait(PATIENCE), top.stderr.read()), (0, b""))

    def test_it_fits_the_terminal_at_any_size_and_keeps_the_busy_topic(self):
        steps = [word for i in range(40) for word in ("subscribe", "long/" * 20 + f"{i:02}")]
        self.member("many", *steps)
        self.launch("pub", "zz-busy", "x" * 100, "-n0", "-r500")
        terminal = Terminal(self, "top", "-i.05")
        self.wait_until(lambda: any("zz-busy" in row for row in self.frame(terminal)))
        for columns, rows in (80, 24), (40, 10), (3, 2), (1, 1), (200, 60):
            terminal.resize(columns, rows)
            frame = self.frame_of_height(terminal, rows)
            self.assertLessEqual(max(map(len, frame)), columns, frame)
            if rows in (24, 10):
                self.assertRegex("\n".join(frame), r"(?s)quieter topics.*default")
        self.assertEqual(sum(row.startswith("long/" * 20) for row in frame), 40)

    def test_every_way_out_restores_the_terminal(self):
        self.member("here")
        for way in b"q", signal.SIGINT, signal.SIGTERM:
            terminal = Terminal(self, "top", "-i.01")
            self.frame(terminal)
            self.assertNotEqual(terminal.mode(), terminal.first_mode)
            if way == b"q":
                os.write(terminal.master, way)
            else:
                terminal.process.send_signal(way)
            self.assertTrue(terminal.read_all().endswith("\x1b[?25h\x1b[?1049l"))
            self.assertEqual(terminal.mode(), terminal.first_mode)

    def test_it_follows_a_domain_that_restarts_and_names_a_stopped_member(self):
        first = self.member("first")
        top = self.launch("top", "-i.02")
        self.read_until(top, "Domain")
        self.finish(first)
        self.read_until(top, "Waiting")
        second = self.member("second")
        second.send_signal(signal.SIGSTOP)
        self.read_until(top, f"second (pid {second.pid}) is unresponsive")


if __name__ == "__main__":
    main()
