"""Stages each fault that shm-inspect doctor knows."""

import os
import pathlib
import signal

from shm_inspect_support import SMALL, ShmInspect
from support import main, not_on_qnx, objects_of, setting


class Examination(ShmInspect):
    def diagnose(self, *codes, status=1, **options):
        """Expects just these findings, and returns their causes and fixes."""
        findings = self.json("doctor", "-d", self.domain, status=status, **options)["findings"]
        self.assertCountEqual([one["code"] for one in findings], codes, findings)
        self.assertTrue(all(one["cause"] and one["fix"] for one in findings))
        return "\n".join(one["cause"] + " " + one["fix"] for one in findings)


class Doctor(Examination):
    def test_a_healthy_domain_has_no_finding(self):
        self.pair()
        self.member("unheard", "offer", "t", "plain", "serve", "s", "notify", "e")
        rows = self.rows("doctor", "-d", self.domain)
        self.assertEqual(rows, [f"Domain {self.domain}: no problem found."])

    def test_names_that_differ_in_case_or_spaces(self):
        self.member("radar", "offer", "Radar/Front", "plain", "offer", "Radar/Frond", "plain")
        self.member("planner", "subscribe", "radar/front", "subscribe", "Radar/Front ")
        text = self.diagnose("similar_names", "misspelled_name", "misspelled_name")
        self.assertIn('topics "Radar/Front", "Radar/Front ", "radar/front" differ', text)
        tables = self.inspect("doctor", "-d", self.domain, status=1).stdout
        self.assertRegex(tables, r"(?s)^problem: similar_names\n  Cause: .*  Fix: .*3 problems")
        self.assertLessEqual(max(map(len, tables.splitlines())), 80)

    def test_a_slip_in_a_name_is_shown_beside_the_name_that_was_meant(self):
        lidar = self.member("lidar", "offer", "lidar/top", "plain", "offer", "cam/1", "plain")
        for slip in "lidar/tpo", "/lidar/top", "lidar_top", "lidar/to", "lidar/tops":
            member = self.member("fusion", "subscribe", slip)
            text = self.diagnose("misspelled_name")
            self.assertIn(f'but "lidar/top" has one in lidar (pid {lidar.pid})', text)
            self.finish(member)
        self.member("fusion", "subscribe", "cam/2", "subscribe", "lidar/left")
        self.diagnose("no_publisher", "no_publisher")

    def test_a_subscriber_at_max_held_is_not_told_to_deepen_its_queue(self):
        hoarder = self.member("hoarder", "await", "t", "lossless", "8")
        sender = self.member("sender", "offer", "t", "plain", "send", "8", "9")
        self.tell(hoarder, "take " * 8)
        self.tell(sender, "send 8 9")
        text = self.diagnose("max_held")
        self.assertIn(f'hoarder (pid {hoarder.pid}) holds 8 samples of "t"', text)
        self.assertIn("SubscriberOptions::max_held", text)
        self.tell(hoarder, "overtake")
        self.assertIn("failed 1 take", self.diagnose("max_held"))

    def test_a_publisher_with_all_its_loans_out(self):
        leaky = self.member("leaky", "offer", "t", "plain", "loan", "255", "9")
        self.diagnose(status=0)
        self.tell(leaky, "loan 1 9")
        self.assertIn('has all its 256 loans on "t" out', self.diagnose("loans_out"))
        self.tell(leaky, "loan 2 9")
        self.assertRegex(self.diagnose("loans_out"), "failed 2 more loans.*max_loans")

    def test_a_missed_deadline_names_the_publisher(self):
        camera = self.member("camera", "offer", "t", "plain")
        self.member("fusion", "expect", "t", "5")
        text = self.diagnose("deadline_missed")
        self.assertRegex(text, rf"5.00 ms that fusion.*delays camera \(pid {camera.pid}\)")

    def test_publishes_that_time_out_name_the_subscriber_and_show_in_top(self):
        slow = self.member("slow", "await", "t", "lossless", "1")
        self.member("camera", "offer", "t", "plain", "overflow")
        self.tell(slow, "relay 0")
        text = self.diagnose("publish_timeouts")
        self.assertRegex(text, rf"timed out 1 time.* slow \(pid {slow.pid}\).*max_block")
        once = ("top", "--count", "1", "--interval", "0.01")
        self.assertEqual(self.json(*once)["traffic"][0]["timeouts"], 1)
        self.assertRegex("\n".join(self.rows(*once)), r"TIMEOUTS\nt 1 1 .* 0 1$")
        self.finish(slow)
        self.diagnose("publish_timeouts", status=0)

    def test_a_missing_publisher_server_or_notifier(self):
        lonely = self.member("lonely", "listen", "e")
        self.diagnose("no_notifier", status=0)
        self.tell(lonely, "subscribe t call s")
        text = self.diagnose("no_publisher", "no_server", "no_notifier")
        self.assertIn(f'"t" is awaited by lonely (pid {lonely.pid})', text)

    def test_a_withdrawn_publisher(self):
        self.member("shy", "offer", "t", "withdrawn", "subscribe", "t")
        self.assertIn("withdrawn by shy", self.diagnose("not_offered"))

    def test_a_refused_type(self):
        self.member("planner", "await-reading", "t")
        self.member("radar", "publish", "t", "Point")
        self.assertRegex(self.diagnose("type_mismatch"), r"planner .* radar .*Reading.*Point\[\]")

    def test_a_lossless_subscriber_of_a_publisher_that_never_blocks(self):
        self.member("logger", "await", "t", "lossless", "4")
        self.member("camera", "offer", "t", "never_block")
        self.assertIn("never_block", self.diagnose("delivery_mismatch"))

    def test_a_domain_that_this_user_may_not_read(self):
        stranger = self.stranger()
        self.member("private")
        self.assertIn("belongs to", self.diagnose("permission_denied", **stranger))

    def test_a_segment_that_the_subscriber_may_not_read_or_block(self):
        outsider, reader = self.stranger(61002), self.stranger(61002, 61003)
        self.configure(f'general.group = "61002"\n{SMALL}writer = "61002"\nname = "open"\n'
                       f'{SMALL}writer = "61004"\nreader = "61003"\n')
        self.member("outsider", "await", "t", "keep_latest", "4", **outsider)
        self.member("logger", "await", "t", "lossless", "4", **reader)
        writer = self.stranger(61002, 61004)
        self.member("camera", "offer", "t", "plain", "send", "1", "8", **writer)
        text = self.diagnose("permission_denied", "permission_denied")
        self.assertRegex(text, 'outsider .* may not read segment "default".* group "61003"')
        self.assertRegex(text, "logger .* allow_lossless_readers")

    def test_a_pool_that_fills_up_and_then_fails(self):
        self.configure(SMALL)
        hog = self.member("hog", "offer", "t", "plain", "loan", "8", "100")
        self.diagnose(status=0)
        self.tell(hog, "loan 1 100")
        text = self.diagnose("pool_full")
        self.assertIn(f"9 of its 10 chunks in use. hog (pid {hog.pid}): 9 loaned", text)
        self.tell(hog, "loan 3 100")
        self.assertIn("refused 2 loans", self.diagnose("pool_full", "failed_loans"))

    def test_a_lossless_subscriber_that_holds_its_publisher_back(self):
        slow = self.member("slow", "await", "t", "lossless", "2")
        self.member("fast", "offer", "t", "plain", "send", "2", "8")
        self.assertRegex(self.diagnose("slow_subscriber"), "^slow .* holds the publisher back")
        self.tell(slow, "take")
        self.diagnose(status=0)

    def test_a_subscriber_that_loses_samples_unless_it_wants_only_the_newest(self):
        self.member("gauge", "await", "t", "keep_latest", "1")
        fast = self.member("fast", "offer", "t", "plain", "send", "2", "8")
        self.diagnose("slow_subscriber", status=0)
        self.member("slow", "await", "t", "keep_latest", "4")
        self.tell(fast, "send 10 8")
        text = self.diagnose("slow_subscriber", "slow_subscriber")
        self.assertRegex(text, "^slow .* lost 6 samples")

    def test_a_server_with_a_full_queue(self):
        self.member("map", "serve", "route")
        self.member("driver", "call", "route")
        self.assertRegex(self.diagnose("slow_server"), '^map .* "route"')

    def test_a_stopped_participant_and_a_death_that_it_cannot_clean_up(self):
        stopped, victim = self.member("stopped"), self.member("victim")
        stopped.send_signal(signal.SIGSTOP)
        os.waitpid(stopped.pid, os.WUNTRACED)
        self.crash(victim)
        text = self.diagnose("unresponsive", "dead_participant")
        self.assertIn(f"stopped (pid {stopped.pid}) has no heartbeat", text)
        self.assertIn(f"victim (pid {victim.pid}) has died", text)


class Files(Examination):
    def test_a_missing_domain(self):
        self.assertIn(self.domain, self.diagnose("no_such_domain"))

    def test_leftovers_and_their_fix(self):
        self.crash(self.member("victim"))
        self.assertIn(f"shm-inspect clean --domain {self.domain}", self.diagnose("leftovers"))

    def test_a_registry_that_is_not_floes(self):
        self.crash(self.member("victim"))
        with open(f"/dev/shm/floe.{self.domain}", "r+b") as registry:
            registry.write(b"garbage!")
        self.diagnose("corrupted")

    def test_a_deleted_pool(self):
        radar, _ = self.pair()
        path = self.pools()[0]["object"]
        os.unlink(path)
        text = self.diagnose("deleted_files")
        self.assertIn(path, text)
        self.assertEqual(f"(pid {radar.pid})" in text, not setting("QNX"))  # From /proc.

    @not_on_qnx("needs Linux's /proc")
    def test_a_deleted_domain_even_once_another_has_taken_its_name(self):
        old = self.member("old")
        for path in objects_of(self.domain):
            os.unlink(path)
        self.assertIn(f"(pid {old.pid})", self.diagnose("deleted_files"))
        new = self.member("new")
        text = self.diagnose("deleted_files")
        self.assertIn(f"(pid {old.pid})", text)
        self.assertNotIn(f"(pid {new.pid})", text)

    def codes(self, status):
        findings = self.json("doctor", status=status)["findings"]
        return [(one["severity"], one["code"]) for one in findings]

    def test_a_nearly_full_shm(self):
        self.use_private_shm()
        self.member("member")
        self.assertEqual(self.codes(0), [])
        free = os.statvfs("/dev/shm")
        pathlib.Path("/dev/shm/hog").write_bytes(bytes(free.f_bavail * free.f_frsize - 100_000))
        self.assertEqual(self.codes(1), [("problem", "shm_full")])

    def test_other_domains_are_notes(self):
        self.use_private_shm()
        self.crash(self.member("victim", env=dict(self.env, FLOE_DOMAIN="dead")))
        self.member("elsewhere", env=dict(self.env, FLOE_DOMAIN="meant"))
        self.assertEqual(
            self.codes(1),
            [("problem", "no_such_domain"), ("note", "leftovers"), ("note", "other_domains")],
        )
        self.member("here")
        self.assertEqual(self.codes(0), [("note", "leftovers")])


if __name__ == "__main__":
    main()
