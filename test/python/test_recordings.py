"""Reading recordings, with no domain."""

import random
import signal
import warnings

import numpy as np

import floe
from with_floe import SOURCE, WithFloe, main, needs, objects_of, setting

KEPT = SOURCE / "test/recording/version-1.mcap"


class Recordings(WithFloe):
    def record(self, work, *options):
        file = self.scratch() / "drive.mcap"
        recorder = self.start(setting("RECORD"), "-o", file, *options)
        recorder.stderr.readline()
        work()
        recorder.send_signal(signal.SIGINT)
        self.finish(recorder)
        return file

    @needs("RECORD", "tools")
    def test_entries_have_the_values_that_a_subscriber_gets(self):
        peer = self.start_typed()
        topics = "ego", "scene", "points", "plan"
        live = {topic: self.kept_by_peer(topic) for topic in topics}
        out = self.node.publisher("python", {"n": "i2", "text": str}, history=1)
        out.publish({"n": 3, "text": "é\udcff"})
        live["python"] = self.kept_by_peer("python")
        file = self.record(lambda: self.node.notifier("door").notify(4), "--compression", "zstd")
        self.finish(peer)

        recording = floe.Recording(file.parent)
        entries = {entry.topic: entry for entry in recording}
        for topic, sample in live.items():
            with self.subTest(topic):
                np.testing.assert_equal(entries[topic].value, sample.value)
                self.assertEqual(entries[topic].header, sample.header)
                self.assertEqual(entries[topic].publisher, sample.publisher)
        self.assertEqual((entries["door"].value, entries["door"].is_event), (4, True))
        self.assertEqual({one.name: one.type for one in recording.topics}["ego"], live["ego"].type)

    def test_the_kept_file_reads_whole_by_topic_and_by_time_with_no_domain(self):
        self.node.close()
        recording = floe.Recording(KEPT)
        entries = list(recording)
        self.assertEqual(len(entries), sum(topic.samples for topic in recording.topics))
        times = [entry.log_time_ns for entry in entries]
        self.assertEqual((times[0], times[-1]), (recording.start_time_ns, recording.end_time_ns))
        egos = list(recording.read("e?o"))
        self.assertEqual({(one.topic, one.value["frame"]) for one in egos}, {("ego", "base")})
        middle = (times[len(times) // 2] - times[0]) / 1e9
        later = [entry.log_time_ns for entry in recording.read(start=middle)]
        earlier = [entry.log_time_ns for entry in recording.read(duration=middle - 1e-9)]
        self.assertEqual(earlier + later, times)
        self.assertEqual((recording.damage, objects_of(self.domain)), ([], []))

    def test_a_file_that_is_cut_or_damaged_gives_what_is_left_and_says_so(self):
        whole, file = KEPT.read_bytes(), self.scratch() / "damaged.mcap"
        file.write_bytes(whole[:-100])
        with self.assertWarns(floe.DamageWarning):
            self.assertEqual(len(list(floe.Recording(file))), len(list(floe.Recording(KEPT))))
        choice = random.Random(18)
        warned = 0
        for _ in range(100):
            damaged = bytearray(whole)
            damaged[choice.randrange(100, len(whole) - 8)] ^= 0xFF
            file.write_bytes(damaged)
            with warnings.catch_warnings(record=True) as said:
                warnings.simplefilter("always")
                list(floe.Recording(file))
            warned += bool(said)
        self.assertGreater(warned, 50)

    def test_what_is_no_recording_is_an_error(self):
        for path, words in (self.scratch() / "none.mcap", "No such file"), (__file__, "MCAP"):
            with self.fails("invalid_argument", words):
                floe.Recording(path)


if __name__ == "__main__":
    main()
