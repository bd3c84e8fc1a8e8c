"""Runs each example as two processes, in both start orders."""

import os
import re

from support import ProgramTest, main, needs, objects_of, setting


@needs("EXAMPLES", "examples")
class Examples(ProgramTest):
    def program(self, example, side):
        return os.path.join(setting("EXAMPLES"), f"{example}_{side}")

    def outputs(self, example):
        """The publisher's and the subscriber's lines, once for each start order."""
        for first, second in ("publisher", "subscriber"), ("subscriber", "publisher"):
            processes = {first: self.start(self.program(example, first))}
            self.wait_until(lambda: objects_of(self.domain))
            processes[second] = self.start(self.program(example, second))
            lines = {side: self.finish(p).stdout.splitlines() for side, p in processes.items()}
            self.assertEqual(objects_of(self.domain), [])
            yield lines["publisher"], lines["subscriber"]

    def test_hello_delivers_every_greeting(self):
        for published, received in self.outputs("hello"):
            self.assertEqual(published, [f"published {n}" for n in (1, 2, 3)])
            self.assertEqual(received, [f"{n}: Hello from greeter" for n in (1, 2, 3)])

    def test_the_readme_pair_meets(self):
        for published, received in self.outputs("quick"):
            self.assertEqual((published, received), ([], ["3 objects"]))

    def test_the_c_driver_feeds_the_cpp_node(self):
        driver, node = (self.start(self.program("imu", side)) for side in ("driver", "node"))
        self.finish(driver)
        expected = [f"{n}: 9.81 m/s2 in chassis" for n in (1, 2, 3)]
        self.assertEqual(self.finish(node).stdout.splitlines(), expected)
        self.assertEqual(objects_of(self.domain), [])

    def test_each_single_program_prints_what_it_should(self):
        counts = "count 1\ncount 2\ncount 3\n"
        for name, expected in {
            "asio": counts,
            "batch": "sent 100, took 100, sum 4950\n",
            "c_tour": "360 ranges, from 4.5 m\nthe square is 144\nscan has Scan\n",
            "configure": ".*segment 'camera' needs 2097152 bytes.*\n",
            "containers": "3 elements do not fit .* of 2.*\ncyclist at 4.1 m\n",
            "deadline": r"the sample was \d+ us old\ndeadline_missed\n",
            "discovery": "2 radars\nRadar/Left/Objects appeared\nRadar/Right/Objects appeared\n"
            "Radar/Right/Objects left\n",
            "events": "the door has opened\n",
            "isolation": ".*never_block.*\n.*exclusive.*\n",
            "latest": "13.9 m/s, and still 13.9\n",
            "listener": counts,
            "pattern": "camera/front: 4 bytes\n",
            "no_thread": "published 3\n",
            "node": counts + "stopped\n",
            "service": "only stop 7\nstop 1\nstop 2\nstop 3\npeer_gone\n",
            "types": ".*byte 8 is speed at the publisher and steer here.*\n"
            r"float32\[3\]\nOdometer metres_\nstd::byte.* in protobuf as car.Plan\n",
            "wait_set": counts + "stopped\n",
        }.items():
            if name == "asio" and not setting("ASIO"):
                continue
            with self.subTest(name):
                output = self.run_program(os.path.join(setting("EXAMPLES"), name)).stdout
                self.assertRegex(output, f"^{expected}$")
                self.assertEqual(objects_of(self.domain), [])

    def test_camera_frames_arrive_as_drawn_or_are_counted_as_skipped(self):
        for published, received in self.outputs("camera"):
            self.assertEqual(published, [f"published 10 frames drawn with {setting('PAINTER')}"])
            numbers = sorted({int(n) for n in re.findall(r"frame (\d+)", "\n".join(received))})
            expected = [f"frame {n}: bar at x = {100 * n}" for n in numbers]
            self.assertEqual(received, expected + [f"skipped {10 - len(numbers)}"])
            self.assertEqual(numbers[-1], 10)

    def test_radar_clouds_keep_their_length_and_header(self):
        scans = range(1, 6)
        for published, received in self.outputs("radar"):
            self.assertEqual(published, [f"scan {n}: {150 * n} points" for n in scans])
            self.assertEqual(
                received,
                [f"scan {n} at 41.5 C: {150 * n} points, nearest {60 // n} m" for n in scans],
            )

    def test_detections_take_about_their_content(self):
        lanes = "lane 0 at x = 0 0, lane 1 at x = 3 3 4"
        for published, received in self.outputs("detections"):
            self.assertEqual(published, [f"published {176 + 16 * n} bytes" for n in (1, 2, 3)])
            self.assertEqual(received, [f"front_camera: {n} boxes, {lanes}" for n in (1, 2, 3)])

    def test_a_program_without_its_peer_says_so_and_ends(self):
        # Each example has its own topic, so these three never meet.
        lonely = ("hello", "publisher"), ("camera", "subscriber"), ("radar", "subscriber")
        for process in [self.start(self.program(*name)) for name in lonely]:
            self.assertNotEqual(self.finish(process, status=1).stderr, "")
        self.assertEqual(objects_of(self.domain), [])


if __name__ == "__main__":
    main()
