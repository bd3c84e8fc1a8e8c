"""floe-record, with real publishers, signals and disks."""

import json
import os
import pty
import re
import resource
import select
import signal
import subprocess
import time

from recorded import HOSTILE, PATIENCE, SOURCE, Recorded, drive_of, main, setting


class Content(Recorded):
    def test_the_makers_reader_decodes_what_was_published_in_its_order(self):
        for compression in "none", "zstd", "lz4":
            before = time.time_ns()
            self.record_drive(2, "--force", "--compression", compression)
            read = self.makers("read", self.file)
            messages = read["messages"]
            topics = ["ego/_header", "ego", "scene", "plan", "tick"]
            self.assertEqual([one["topic"] for one in messages], 2 * topics)
            header, ego, scene, plan, tick = messages[5:]
            self.assertEqual(header["value"], {"source": 7, "time": 1})
            wheels = [{"slip": 0.25, "locked": True}]
            expected = {"number": 1, "speed": 1.5, "gear": 2, "frame": "base", "wheels": wheels}
            self.assertEqual(ego["value"], expected)
            self.assertEqual(ego["messageEncoding"], "cdr")
            self.assertEqual(ego["schema"][:2], ["car/msg/Ego", "ros2msg"])
            self.assertEqual(scene["value"], {"name": "road", "ranges": [-1, 1]})
            self.assertEqual(plan["messageEncoding"], "json")
            self.assertEqual(plan["schema"], ["car.Plan", "jsonschema", "{}"])
            self.assertEqual(plan["data"], b"1".hex())
            self.assertEqual(tick["value"], {"id": 1})
            self.assertEqual({one["sequence"] for one in messages[5:]}, {1})
            self.assertEqual(ego["metadata"]["floe.participant"], "drive")
            self.assertEqual(len({one["metadata"]["floe.publisher"] for one in messages}), 4)
            times = [int(one["publishTime"]) for one in messages]
            self.assertEqual([before, *times], sorted([before, *times]))
            self.assertLess(times[-1], time.time_ns())
            self.assertEqual(read["metadata"]["floe.recording"]["version"], "1")

    def test_the_makers_reader_decodes_every_awkward_type(self):
        recorder = self.recorder()
        count = int(self.drive("specimens"))
        self.end(recorder)
        values = [one["value"] for one in self.makers("read", self.file)["messages"]]
        self.assertGreater(count, 30)
        self.assertEqual(sum(value is not None for value in values), len(values))
        self.assertEqual(len(self.info()), count)

    def test_history_is_recorded_without_padding_and_replays_the_same(self):
        def echoed(topic):
            line = self.json("echo", topic, "--history", "1", "--count", "1", "--items", "0")
            return line["value"], line["header_value"]

        typed = self.start(setting("TYPED"))
        self.read_until(typed, "ready")
        topics = ["scene", "points", "maybes"]
        originals = [echoed(topic) for topic in topics]
        originals[2][0][1]["value"] = 0  # It is empty.
        self.assertEqual(self.end(self.recorder(*topics)), dict.fromkeys(topics, (1, 0)))
        self.assertNotIn(b"\xee" * 3, self.file.read_bytes().split(b"\x0f\x04\0\0\0\0\0\0\0")[0])
        self.finish(typed)
        player = self.start(setting("REPLAY"), self.file, "--loop", "--rate", "1e-6")
        self.wait_until(lambda: self.launch("topics").wait() == 0)
        self.assertEqual([echoed(topic) for topic in topics], originals)
        player.send_signal(signal.SIGINT)
        self.finish(player)

    def test_globs_choose_topics_and_any_name_survives(self):
        recorder = self.recorder("a*", "b/?", "--exclude", "ab")
        names = [HOSTILE, "a%41", "ab", "b/1", "b/22", "c"]
        steps = [("offer", name, "plain", "send", "1", "9") for name in names]
        self.member("m", *sum(steps, ()))
        self.assertEqual(len(self.end(recorder)), 3)
        self.assert_harmless(self.replay("--info").stdout)
        listening = self.member("l", "await", HOSTILE, "lossless", "1")
        self.replay()
        self.tell(listening, "take")
        self.assertIn("a%41", self.info())
        self.assertEqual(len(self.makers("read", self.file)["messages"]), 3)

    def test_a_stopped_recorder_holds_nobody_back_and_counts_what_it_missed(self):
        recorder = self.recorder()
        self.pause(recorder)
        self.drive("send", 9000, 0)
        recorder.send_signal(signal.SIGCONT)
        tallies = self.end(recorder)
        self.assertEqual({sum(tally) for tally in tallies.values()}, {9000})
        self.assertEqual(len(tallies), 4)
        self.assertGreaterEqual(min(missed for _, missed in tallies.values()), 9000 - 8192)
        self.assertEqual(self.info(), tallies)

    def test_a_lossless_recorder_holds_back_those_who_allow_it(self):
        recorder = self.recorder("--lossless")
        self.member("hasty", "offer", "t", "never_block", "send", "5", "9")
        self.read_error(recorder, '"t" may not be held back')
        self.pause(recorder)
        sender = self.start(setting("DRIVE"), "send", "3000", "0")
        self.wait_until(lambda: "lossless" in self.launch("doctor").communicate()[0].decode())
        recorder.send_signal(signal.SIGCONT)
        self.finish(sender)
        tallies = self.end(recorder)
        self.assertEqual([tallies["ego"], tallies["plan"]], [(3000, 0)] * 2)
        self.assertEqual(tallies["t"], (5, 0))

    def test_what_it_cannot_subscribe_to_or_buffer_is_counted(self):
        self.configure("[limits]\nsubscribers = 6\n")
        recorder = self.recorder("--buffer", "1MiB")
        steps = "".join(f"offer {name} plain send 2 9 " for name in "abcd")
        self.member("m", "offer", "large", "plain", "send", "1", "300000", *steps.split())
        self.read_error(recorder, "raise [limits] subscribers")
        expected = {"a": (2, 0), "b": (2, 0), "c": (0, 2), "d": (0, 2), "large": (0, 1)}
        self.assertEqual(self.end(recorder), expected)
        self.assertEqual(self.info(), expected)
        self.assertIn("no room to subscribe to 2 publishers", self.replay("--info").stdout)

    def test_topics_that_come_and_go_do_not_use_up_its_room(self):
        self.configure("[limits]\nsubscribers = 200\n")
        recorder = self.recorder()
        self.drive("topics", 400)
        self.assertEqual(list(self.end(recorder).values()), [(1, 0)] * 400)

    def test_publishers_that_come_and_go_are_all_recorded_and_leave_no_subscriber(self):
        recorder = self.recorder("--lossless")
        self.drive("brief", 1500)
        self.wait_until(lambda: not self.json("topics")["topics"])
        self.assertEqual(self.end(recorder), {"brief": (1500, 0)})
        self.assertIn("1500 samples", self.replay("--rate", "max").stdout)


class Files(Recorded):
    def parts(self):
        return sorted(self.directory.glob("*.mcap"))

    def test_it_overwrites_nothing_unasked(self):
        for name, options in ("drive.mcap", ()), ("drive-0001.mcap", ("--split-size", "1MB")):
            (self.directory / name).write_text("precious")
            command = (setting("RECORD"), "-o", self.file, "--duration", "0.01", *options)
            self.assertIn("--force", self.run_program(*command, status=1).stderr)
            self.assertEqual((self.directory / name).read_text(), "precious")
            self.run_program(*command, "--force")
            self.assertEqual(self.info(files=[self.directory / name]), {})

    def test_parts_keep_to_their_size_and_each_replays_alone(self):
        (self.directory / "drive-0002.mcap").write_text("precious")
        self.record_drive(1000, "--split-size", "100KB")
        self.assertEqual(self.parts().pop(1).read_text(), "precious")
        self.parts()[1].unlink()
        self.assertGreater(len(self.parts()), 3)
        self.assertLessEqual(max(path.stat().st_size for path in self.parts()), 100_000)
        self.assertEqual(self.hear(files=self.parts()[::-1]).lines, drive_of(*range(1000)))
        last = self.hear(files=self.parts()[-1:]).lines
        self.assertEqual(last, drive_of(*range(1000))[3000 - len(last):])

    def test_parts_keep_to_their_time(self):
        self.record_drive(12, "--split-time", "0.1", pause=30)
        self.assertGreaterEqual(len(self.parts()), 3)
        for path in self.parts():
            described = json.loads(self.replay("--info", "--json", files=[path]).stdout)
            self.assertLessEqual(described["seconds"], 0.1)
        self.assertEqual(self.hear(files=[self.directory]).lines, drive_of(*range(12)))

    def test_what_a_killed_recorder_had_written_replays(self):
        recorder = self.recorder("--compression", "zstd")
        self.drive("send", 5, 0)
        command = (setting("REPLAY"), self.file, "--info", "--json")
        self.wait_until(lambda: self.start(*command).communicate()[0].count(b'"samples": 5') == 4)
        self.crash(recorder)
        heard = self.hear()
        self.assertEqual((heard.lines, heard.ticks), (drive_of(*range(5)), list(range(5))))
        self.assertIn("it has no end", self.said)

    def test_a_full_disk_ends_it_and_what_fitted_replays(self):
        recorder = self.recorder("--lossless")
        resource.prlimit(recorder.pid, resource.RLIMIT_FSIZE, (60_000, 60_000))
        sender = self.start(setting("DRIVE"), "send", "2000", "0")
        self.assertIn("cannot write", self.finish(recorder, status=1).stderr)
        self.finish(sender)
        self.assertEqual(self.file.stat().st_size, 60_000)
        listener = self.listener()
        said = self.start(setting("REPLAY"), self.file, "--rate", "max").communicate()[1]
        self.assertIn(b"cut short", said)
        lines = self.hush(listener).lines
        self.assertGreater(len(lines), 300)
        self.assertEqual(lines, drive_of(*range(2000))[: len(lines)])

    def test_a_ring_writes_its_last_seconds_at_a_signal_or_an_event(self):
        (self.directory / "drive-0001.mcap").write_text("precious")
        recorder = self.recorder("--ring", "600", "--trigger", "crash", "--lossless")
        self.drive("send", 3, 0)
        recorder.send_signal(signal.SIGUSR1)
        self.read_error(recorder, "drive-0002.mcap")
        self.drive("send", 1, 0)
        self.member("airbag", "notify", "crash")
        self.read_error(recorder, "drive-0003.mcap")
        self.end(recorder)
        first, second, third = self.parts()
        self.assertEqual(first.read_text(), "precious")
        self.assertEqual(self.hear(files=[second]).lines, drive_of(0, 1, 2))
        self.assertEqual(self.hear(files=[third]).lines, drive_of(0, 1, 2, 0))
        self.assertEqual(self.info(files=[third])["crash"], (1, 0))

    def test_a_ring_forgets_what_is_too_old_or_too_much(self):
        for options, count, pause in (("0.3",), 30, 40), (("600", "--buffer", "1MiB"), 9000, 0):
            recorder = self.recorder("--lossless", "--ring", *options)
            self.drive("send", count - 1, pause)
            # The last sample must still be young when the signal is noticed.
            self.pause(recorder)
            recorder.send_signal(signal.SIGUSR1)
            self.drive("send", 1, 0)
            recorder.send_signal(signal.SIGCONT)
            said = self.read_error(recorder, "wrote")
            self.end(recorder)
            self.assertEqual("raise --buffer" in said, pause == 0)
            tallies = self.info(files=self.parts()[-1:])
            self.assertLess(tallies.get("ego", (0,))[0], count / 2)
            self.assertLess(self.parts()[-1].stat().st_size, 1 << 20)
        self.assertGreater(tallies["ego"][0], 100)


class Usage(Recorded):
    def test_it_shows_progress_on_a_terminal(self):
        master, slave = pty.openpty()
        self.addCleanup(os.close, master)
        self.addCleanup(os.close, slave)
        command = [setting("RECORD"), "-o", self.file]
        env = dict(self.env, TERM="xterm")
        recorder = subprocess.Popen(command, env=env, stdout=slave, stderr=slave)
        self.addCleanup(recorder.wait)
        self.addCleanup(recorder.kill)
        self.wait_until(self.file.exists)
        self.drive("send", 2, 0)
        seen = b""
        deadline = time.monotonic() + PATIENCE
        while not re.search(rb"4 topics  8 samples .* 0 missed\r", seen):
            self.assertLess(time.monotonic(), deadline, seen)
            self.assertTrue(select.select([master], [], [], PATIENCE)[0])
            seen += os.read(master, 4096)
        recorder.terminate()
        self.assertEqual(recorder.wait(PATIENCE), 0)

    def test_the_manual_has_every_option_and_the_help_fits_80_columns(self):
        manual = set(re.findall(r"--[a-z-]+", (SOURCE / "docs/recording.md").read_text()))
        for program in "RECORD", "REPLAY":
            text = self.run_program(setting(program), "--help").stdout
            self.assertLessEqual(max(map(len, text.splitlines())), 80)
            self.assertEqual(set(re.findall(r"--[a-z-]+", text)) - manual, set())

    def test_wrong_usage_gives_status_2_and_makes_no_file(self):
        for options in (
            ["--compression", "zip"],
            ["--split-size", "3"],
            ["--split-size", "-1"],
            ["--buffer", "many"],
            ["--duration", "nan"],
            ["--trigger", "e"],
            ["--ring", "1", "--split-time", "1"],
            ["--domain", "no/slashes"],
            ["x" * 600],
        ):
            with self.subTest(options):
                said = self.run_program(setting("RECORD"), "-o", self.file, *options, status=2)
                self.assertIn("floe-record: ", said.stderr)
                self.assertEqual(list(self.directory.iterdir()), [])

    def test_a_place_that_cannot_be_written_is_named_at_once(self):
        for options in (), ("--ring", "5"):
            command = (setting("RECORD"), "-o", self.directory / "none/a.mcap", *options)
            self.assertIn("No such file", self.run_program(*command, status=1).stderr)


if __name__ == "__main__":
    main()
