"""shm-inspect latency, and the age that echo shows."""

import json
import signal

from shm_inspect_support import HOSTILE, ShmInspect
from support import main, setting
from terminal import Terminal


class Latency(ShmInspect):
    def setUp(self):
        super().setUp()
        self.camera = self.member("camera", "offer", "t", "plain")
        self.fusion = self.member("fusion", "await", "t", "lossless", "8")

    def watch(self, *options):
        process = self.launch("latency", "--json", "--interval", "0.02", *options)
        self.read_until(process, "subscribers")
        return process

    def last_report(self, process):
        process.send_signal(signal.SIGINT)
        return json.loads(self.finish(process).stdout.splitlines()[-1])["subscribers"]

    def test_it_measures_the_waits_and_holds_of_unchanged_programs(self):
        self.member("elsewhere", "await", "other", "lossless", "8")
        watcher = self.watch("t")
        self.tell(self.camera, "send 4 9")
        self.tell(self.fusion, "relay 0 relay 0 relay 60 relay 0")
        (row,) = self.last_report(watcher)
        self.assertEqual((row["topic"], row["name"], row["pid"]), ("t", "fusion", self.fusion.pid))
        for times in row["wait"], row["hold"]:
            self.assertEqual(times["samples"], 4)
            self.assertGreaterEqual(times["max"], 0.06)
            self.assertAlmostEqual(times["p99"] / times["max"], 1, delta=1 / 32)
            self.assertLessEqual(times["p50"], times["p90"])

    def test_a_trace_has_a_track_for_each_participant_and_an_arrow_for_each_hand_over(self):
        path = self.scratch() / "trace.json"
        late = self.member(HOSTILE, "await", "t", "lossless", "8")
        watcher = self.watch("--trace", path)
        self.tell(self.camera, "send 2 9")
        for member in self.fusion, late:
            self.tell(member, "relay 1 relay 1")
        self.last_report(watcher)

        events = json.loads(path.read_text())["traceEvents"]
        names = {one["pid"]: one["args"]["name"] for one in events if one["name"] == "process_name"}
        self.assertEqual(len(names), 3)
        starts, ends = ({one["id"]: one for one in events if one["ph"] == ph} for ph in "sf")
        self.assertEqual((len(starts), set(ends)), (4, set(starts)))
        slices = {(one["tid"], one["ts"]) for one in events if one["ph"] == "X"}
        for number, start in starts.items():
            self.assertEqual(names[start["pid"]], f"camera (pid {self.camera.pid})")
            self.assertNotEqual(ends[number]["pid"], start["pid"])
            self.assertLessEqual(start["ts"], ends[number]["ts"])
            self.assertLessEqual({(one["tid"], one["ts"]) for one in (start, ends[number])}, slices)
        holds = [one["dur"] for one in events if one.get("cat") == "hold"]
        self.assertEqual([hold >= 1000 for hold in holds], [True] * 4)

        self.assertIn("--force", self.inspect("latency", "--trace", path, status=1).stderr)
        self.assertEqual(json.loads(path.read_text())["traceEvents"], events)

    def test_it_follows_subscribers_that_come_and_go(self):
        watcher = self.watch()
        late = self.member("late", "await", "t", "lossless", "8")
        self.read_until(watcher, '"late"')
        self.finish(self.fusion)
        self.tell(self.camera, "send 1 9")
        self.tell(late, "relay 0")
        self.read_until(watcher, '"hold":{')
        while '"fusion"' in self.read_until(watcher, "subscribers"):
            pass
        self.assertEqual([row["wait"]["samples"] for row in self.last_report(watcher)], [1])

    def test_its_table_stays_on_a_terminal(self):
        terminal = Terminal(self, "latency")
        seen = b""
        while b"fusion" not in seen:
            seen += terminal.read()
        terminal.process.send_signal(signal.SIGINT)
        self.assertRegex(terminal.read_all(), r"(?s)\x1b\[\?1049l.*fusion.* wait +0 +- ")

    def test_echo_shows_the_age_of_each_sample(self):
        echoes = [self.launch("echo", "t", "--count", "1", *how) for how in ([], ["--json"])]
        self.wait_until(lambda: len(self.json("topics")["topics"][0]["subscribers"]) == 3)
        self.tell(self.camera, "send 1 9")
        text, line = (self.finish(echo).stdout for echo in echoes)
        self.assertRegex(text, r"^#0 .*, 9 bytes, age [\d.]+ [num]?s\n")
        age = json.loads(line)["age"]
        self.assertTrue(age > 0 or (age == 0 and setting("QNX")), age)  # QNX's clock ticks.


if __name__ == "__main__":
    main()
