"""floe-replay, into programs that know nothing of it."""

import json
import signal
import struct
import time

from recorded import HERE, Recorded, drive_of, main, setting


class Playing(Recorded):
    def test_a_recording_of_version_1_opens_whole(self):
        kept = [HERE / "version-1.mcap"]
        heard = self.hear(files=kept)
        self.assertEqual((heard.lines, heard.ticks), (drive_of(0, 1, 2), [0, 1, 2]))
        self.assertEqual(heard.original_times[0], 1798891178876277642)
        self.assertEqual(self.said, "")
        tallies = dict.fromkeys(["ego", "plan", "scene", "tick"], (3, 0))
        self.assertEqual(self.info(files=kept), tallies)

    def test_at_full_speed_lossless_subscribers_get_all_and_two_runs_agree(self):
        self.record_drive(2000, "--compression", "lz4")
        first, second = self.hear(), self.hear()
        self.assertEqual(first.lines, drive_of(*range(2000)))
        self.assertEqual((second.lines, second.original_times), (first.lines, first.original_times))

    def test_no_sample_comes_sooner_than_its_rhythm_and_the_rate_say(self):
        self.record_drive(4, pause=100)
        for rate in 1, 0.5:
            listener = self.listener()
            started = time.monotonic_ns()
            self.replay("--rate", str(rate))
            heard = self.hush(listener)
            self.assertGreaterEqual(heard.original_times[-1] - heard.original_times[0], 300e6)
            for now, then in zip(heard.times, heard.original_times):
                self.assertGreaterEqual(now - started, (then - heard.original_times[0]) / rate)

    def test_start_duration_topics_and_renaming(self):
        self.record_drive(5, pause=20)
        times = self.hear().original_times
        start, end = ((times[i] + times[i - 1]) / 2e9 - times[0] / 1e9 for i in (3, 12))
        part = self.hear("--start", str(start), "--duration", str(end - start))
        self.assertEqual(part.lines, drive_of(1, 2, 3))
        some = self.hear("--topics", "[es]*", "-t", "tick", "--exclude", "scene")
        self.assertEqual((some.lines, some.ticks), (drive_of(*range(5))[::3], list(range(5))))
        other = self.member("other", "await", "new=plan", "lossless", "8")
        self.assertNotIn("plan 0", self.hear("--rename", "plan=new=plan").lines)
        self.tell(other, "take")

    def test_a_loop_repeats_until_a_signal(self):
        self.record_drive(2)
        listener = self.listener()
        player = self.start(setting("REPLAY"), self.file, "--loop")
        self.wait_until(lambda: self.heard.read_text().count("plan 1") >= 3)
        player.send_signal(signal.SIGINT)
        self.finish(player)
        self.assertEqual(self.hush(listener).lines[:12], drive_of(0, 1, 0, 1))

    def test_it_waits_for_subscribers_and_for_a_recorder(self):
        self.record_drive(3)
        command = (setting("REPLAY"), self.file, "--wait-for-subscribers")
        player = self.start(*command)
        self.read_error(player, "waiting for subscribers")
        listener = self.listener()
        self.finish(player)
        self.assertEqual(self.hush(listener).lines, drive_of(0, 1, 2))

        player = self.start(*command)
        self.read_error(player, "waiting for subscribers")
        self.file = self.directory / "again.mcap"
        recorder = self.recorder("ego")
        self.assertIn('no subscriber of "plan"', self.finish(player).stderr)
        self.assertEqual(self.end(recorder), {"ego": (3, 0)})

    def test_a_stuck_subscriber_is_named_and_a_signal_still_ends_it(self):
        self.record_drive(5)
        self.member("stuck", "await", "ego", "lossless", "1")
        player = self.start(setting("REPLAY"), self.file)
        self.assertIn("'stuck'", self.read_error(player, "waiting"))
        player.send_signal(signal.SIGINT)
        self.finish(player)

    def test_a_changed_struct_gets_its_fields_by_name(self):
        self.record_drive(200)
        self.assertEqual(self.hear(mode="listen-new", status=1).lines, [])
        self.assertIn("field wheels.grip is not in the recording", self.said)
        self.assertIn("--set 'ego:wheels.grip=", self.said)

        grip = ("--set", "ego:wheels[].grip=0.75", "-t", "ego")
        lines = self.hear(*grip, mode="listen-new", status=1).lines
        self.assertEqual(lines, [f"ego {n} {n + 0.5:g} 1 base 0.25/0.75" for n in range(128)])
        self.assertIn("field number is 128 in a sample, which does not fit int8", self.said)

        given = ("--set", "ego:number=-5", "--set", 'ego:frame="a:b=c"')
        lines = self.hear(*grip, *given, mode="listen-new").lines
        self.assertEqual(lines[199:], ["ego -5 199.5 1 a:b=c 0.25/0.75"])
        lines = self.hear("--set-header", "ego:source=9").lines
        self.assertEqual(lines[0], "ego 0 0.5 2 base 9/0 0.25/0")

    def test_of_a_topic_with_two_types_the_subscribers_get_the_one_that_fits(self):
        recorder = self.recorder()
        self.finish(self.member("other", "offer", "ego", "plain", "send", "2", "9"))
        self.drive("send", 2, 0)
        self.end(recorder)
        self.assertIn("10 samples", self.replay().stdout)
        self.assertEqual(self.hear(status=1).lines, drive_of(0, 1))
        self.assertIn('left out 2 messages of "ego"', self.said)

    def test_options_that_name_nothing_are_refused(self):
        self.record_drive(1)
        for options, status, cause in (
            (["--rate", "0"], 2, "--rate"),
            (["--rename", "none=b"], 2, "OLD=NEW"),
            (["--rename", "ego=a", "--rename", "ego=b"], 2, "twice"),
            (["--exclude", "*"], 1, "no topic"),
            (["--set", "ego"], 2, "TOPIC:FIELD=JSON"),
            (["--set", "ego:sped=1"], 2, '"sped"'),
            (["--set", 'ego:speed="fast"'], 2, "a number"),
            (["--set", "plan:a=1"], 2, "no such fields"),
            (["--topics", "none"], 1, "no topic that matches"),
            (["--start", "100"], 1, "past the recording's end"),
        ):
            with self.subTest(options):
                self.assertIn(cause, self.replay(*options, status=status).stderr)


def cdr_string(text):
    return (b"\0\1\0\0" + struct.pack("<I", len(text) + 1) + text.encode() + b"\0").hex()


class Foreign(Recorded):
    def relayed(self, status=0):
        """The topics and bytes that a replay publishes, as a second recording has them."""
        source, self.file = self.file, self.directory / "again.mcap"
        recorder = self.recorder("--force", "--lossless")
        self.said = self.replay("--rate", "max", files=[source], status=status).stderr
        self.end(recorder)
        self.messages = self.makers("read", self.file)["messages"]
        self.file = source
        return [[one["topic"], one["data"]] for one in self.messages]

    def test_other_makers_files_replay_as_encoded_topics_in_the_order_of_time(self):
        # By topic, as converters write them, so that the chunks overlap in time.
        messages = [[f"/{'ab'[n % 2]}", n * 1000, cdr_string(str(n))] for n in range(60)]
        by_topic = sorted(messages, key=lambda one: one[0])
        no_summary = dict(
            useStatistics=False, useChunkIndex=False, repeatChannels=False, repeatSchemas=False
        )
        for options in (
            dict(chunkSize=200),
            dict(chunkSize=200, compression="zstd"),
            dict(compression="lz4", **no_summary),
            dict(useChunks=False),
        ):
            with self.subTest(options):
                self.makers("write", self.file, dict(messages=by_topic, **options))
                self.assertEqual(self.relayed(), [[topic, data] for topic, _, data in messages])
                self.assertEqual(self.said, "")
                self.assertEqual(self.messages[7]["value"], {"data": "7"})
                self.assertEqual(self.messages[7]["schema"][0], "std_msgs/msg/String")

    def test_a_cut_or_damaged_file_gives_what_is_whole_and_says_so(self):
        messages = [["/a", n, cdr_string(f"message {n}")] for n in range(60)]
        self.makers("write", self.file, dict(messages=messages, chunkSize=200))
        whole = self.file.read_bytes()
        expected = [[topic, data] for topic, _, data in messages]

        self.file.write_bytes(whole[: whole.index(b"message 40")])
        self.assertEqual(self.relayed(status=1), expected[:40])
        self.assertIn("cut short", self.said)
        self.file.write_bytes(whole.replace(b"message 40", b"massage 40"))
        relayed = self.relayed(status=1)
        self.assertIn("wrong checksum", self.said)
        self.assertEqual(relayed, [one for one in expected if one in relayed])
        self.assertIn(60 - len(relayed), range(1, 6))
        self.assertNotIn(expected[40], relayed)

    def test_no_odd_time_hides_a_message(self):
        messages = [["/a", str(time), cdr_string("x")] for time in (10**9, 2**64 - 1)]
        self.makers("write", self.file, dict(messages=messages, useChunkIndex=False))
        times = struct.pack("<QQ", 10**9, 2**64 - 1)
        self.file.write_bytes(self.file.read_bytes().replace(times, bytes(16), 1))
        for options in (), ("--start", "0"):
            self.assertIn("2 samples", self.replay("--rate", "max", *options).stdout)

    def test_a_struct_is_not_given_encoded_bytes(self):
        self.makers("write", self.file, dict(messages=[["ego", 0, cdr_string("x")]]))
        self.hear(status=1)
        self.assertIn("subscribe to bytes", self.said)

    def test_what_is_no_recording_is_named(self):
        for content, cause in (
            (b"", "is empty"),
            (b"SQLite format 3\0", "ros2 bag convert"),
            (b"some text that is long enough", "no MCAP file"),
        ):
            self.file.write_bytes(content)
            self.assertIn(cause, self.replay(status=1).stderr)
        self.assertIn("No such file", self.replay(files=["none.mcap"], status=1).stderr)

    def test_a_newer_version_is_refused_by_name(self):
        version = b"\7\0\0\0version\1\0\0\0"
        kept = (HERE / "version-1.mcap").read_bytes()
        self.file.write_bytes(kept.replace(version + b"1", version + b"2"))
        self.assertIn("version 2", self.replay(status=1).stderr)

    def test_a_chunk_that_claims_too_much_is_left_out(self):
        fields = struct.pack("<QQQII4sQ", 0, 0, 1 << 60, 0, 4, b"zstd", 1) + b"x"
        self.file.write_bytes(b"\x89MCAP0\r\n" + struct.pack("<BQ", 6, len(fields)) + fields)
        damage = json.loads(self.replay("--info", "--json", status=1).stdout)["damage"]
        self.assertIn("claims 1.0 EiB", damage[0])


if __name__ == "__main__":
    main()
