"""Runs the demo to its end, and cuts it short in each way that a user can."""

import os
import pathlib
import re
import signal

from support import ProgramTest, main, needs, objects_of, setting


def is_running(pid):
    try:
        state = pathlib.Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0]
    except (FileNotFoundError, ProcessLookupError):
        return False
    return state != "Z"


@needs("DEMO", "recording")
class Demo(ProgramTest):
    def setUp(self):
        super().setUp()
        # A session of its own stands in for a terminal's foreground job.
        self.demo = self.start(setting("DEMO"), start_new_session=True)
        self.opening = self.read_until(self.demo, "latency")
        self.pids = {n: int(p) for n, p in re.findall(r"(\w+) +pid (\d+)", self.opening)}
        self.demo_domain = re.search(r"domain (demo-\d+)", self.opening)[1]
        self.addCleanup(self.sweep, self.demo_domain)
        self.assertEqual(len(set(self.pids.values())), 3)
        self.assertNotEqual(objects_of(self.demo_domain), [])

    def assert_nothing_is_left(self):
        self.assertEqual([pid for pid in self.pids.values() if is_running(pid)], [])
        self.assertEqual(objects_of(self.demo_domain), [])

    def test_tells_its_story_within_64_mb(self):
        before = self.read_until(self.demo, f"kill -KILL {self.pids['tracker']}")
        resident = sum(os.stat(path).st_blocks * 512 for path in objects_of(self.demo_domain))
        after = self.finish(self.demo).stdout

        self.assertLess(resident, 64_000_000)
        self.assertRegex(before, r"[\d.]+ fps +[\d.]+ fps +\d+ us +[\d.]+ fps +\d+ us")
        self.assertRegex(before, rf"tracker +{self.pids['tracker']} +alive")
        self.assertNotRegex(after, rf"tracker +{self.pids['tracker']}")
        self.assertRegex(after, r"[\d.]+ fps +\d+ us +killed")
        was, now = map(int, re.search(r"came back.* (\d+) in use, now (\d+)", after).groups())
        self.assertGreaterEqual(was, 4)
        self.assertLess(now, 4)
        self.assertRegex(after, r"(?s)\$ floe-record .*camera/front.*\$ floe-replay .*Replayed \d+")
        self.assertRegex(after, r"checked [1-9]\d* replayed frames")
        self.assertLessEqual(max(map(len, (self.opening + before + after).splitlines())), 80)
        self.assert_nothing_is_left()

    def test_ctrl_c_leaves_nothing(self):
        os.killpg(self.demo.pid, signal.SIGINT)
        self.assertEqual(self.finish(self.demo, status=-signal.SIGINT).stderr, "")
        self.assert_nothing_is_left()

    def test_sigterm_to_the_demo_alone_leaves_nothing(self):
        self.demo.terminate()
        self.finish(self.demo, status=-signal.SIGTERM)
        self.assert_nothing_is_left()

    def test_its_children_leave_when_the_demo_is_killed(self):
        self.demo.kill()
        self.wait_until(lambda: not any(map(is_running, self.pids.values())))
        self.assert_nothing_is_left()

    def test_fails_and_leaves_nothing_when_its_children_are_killed(self):
        # Stopped, the demo cannot reap a child and free its pid before the last is killed.
        self.demo.send_signal(signal.SIGSTOP)
        for pid in self.pids.values():
            os.kill(pid, signal.SIGKILL)
        self.demo.send_signal(signal.SIGCONT)
        self.assertIn("ended early", self.finish(self.demo, status=1).stderr)
        self.assert_nothing_is_left()


if __name__ == "__main__":
    main()
