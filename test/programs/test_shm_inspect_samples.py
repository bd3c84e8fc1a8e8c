"""shm-inspect echo, hz and pub: the commands that join a domain."""

import json
import signal
import time

from shm_inspect_support import HOSTILE, SMALL, ShmInspect
from support import PATIENCE, main, objects_of


class Samples(ShmInspect):
    def subscribers(self):
        return [one for topic in self.json("topics")["topics"] for one in topic["subscribers"]]

    def listen(self, *arguments):
        before = len(self.subscribers())
        process = self.launch(*arguments)
        self.wait_until(lambda: len(self.subscribers()) > before)
        return process

    def test_text_goes_from_pub_to_echo(self):
        self.member("host")
        echo = self.listen("echo", "chat", "-n3")
        receipt = self.json("pub", "chat", "grüß dich", "-n2", "-r1000")
        self.assertEqual([receipt[key] for key in ("published", "size", "subscribers")], [2, 11, 1])
        self.inspect("pub", "chat", "")
        result = self.finish(echo)
        self.assertRegex(result.stdout, "^grüß dich\ngrüß dich\n#.*, 0 bytes, age .*\n$")
        self.assertIn("no publisher yet", result.stderr)

    def test_bytes_show_as_hex_up_to_the_limit(self):
        writer = self.member("writer", "offer", "t", "plain")
        cut = self.listen("echo", "t", "-n1", "-b18")
        whole = self.listen("echo", "t", "-n1", "-b0", "--json")
        self.tell(writer, "send 1 300")
        lines = [" ".join(line.split()) for line in self.finish(cut).stdout.splitlines()]
        self.assertEqual(lines[2:], ["000010 10 11 |..|", "... 282 more bytes"])
        sample = json.loads(self.finish(whole).stdout)
        self.assertEqual(bytes.fromhex(sample["hex"]), bytes(i % 256 for i in range(300)))
        self.assertEqual((sample["size"], sample["text"], sample["header"]), (300, None, None))

    def test_a_payload_cannot_drive_the_terminal(self):
        self.member("host")
        echoes = [self.listen("echo", "t", "-n1", *how) for how in ([], ["--text"], ["--json"])]
        self.inspect("pub", "t", "--hex", HOSTILE.hex(" "))
        guessed, text, line = (self.finish(echo).stdout for echo in echoes)
        self.assert_harmless(guessed + text + line)
        self.assertIn("61 1b 5b", guessed)
        self.assertTrue(text.startswith(r"a\x1b[2J"))
        self.assertEqual(json.loads(line)["hex"], HOSTILE.hex())

    def test_echo_can_start_with_the_history(self):
        self.pair()
        text = self.inspect("echo", "Radar/Front/Points", "--history=2", "-n2", "--json").stdout
        first, second = map(json.loads, text.splitlines())
        self.assertEqual((first["type"], second["sequence"] - first["sequence"]), ("Point[]", 1))

    def test_pub_takes_the_type_of_a_subscriber_or_publisher(self):
        for step in "await-reading", "offer-reading":
            self.member("typed", step, step)
            echo = self.listen("echo", step, "-n1", "--json")
            for data, advice in ("abc", "give 8, or add --pad\n"), ("123456789", "give 8\n"):
                self.assertIn(advice, self.inspect("pub", step, data, status=1).stderr)
            self.inspect("pub", step, "--hex", "01 ff", "--pad")
            sample = json.loads(self.finish(echo).stdout)
            self.assertEqual(
                [sample[key] for key in ("type", "header", "hex")],
                ["Reading", "00000000", "01ff000000000000"],
            )
        self.assertEqual([one["unread"] for one in self.subscribers()], [1])

    def test_pub_keeps_to_its_rate_and_hz_counts_every_sample(self):
        self.member("host")
        hz = self.listen("hz", "t", "--json", "-i.1")
        start = time.monotonic()
        self.inspect("pub", "t", "0123456789", "-n31", "-r100")
        self.assertGreaterEqual(time.monotonic() - start, 0.3)
        pulses = []
        while sum(pulse["samples"] for pulse in pulses) < 31:
            pulses.append(json.loads(self.read_until(hz, "samples")))
        self.assertEqual(sum(pulse["samples"] for pulse in pulses), 31)
        self.assertTrue(any(pulse["rate"] for pulse in pulses))
        for pulse in pulses:
            self.assertAlmostEqual(pulse["bandwidth"], 10 * pulse["rate"], places=3)
            if pulse["max_gap"]:
                self.assertGreaterEqual(pulse["max_gap"], pulse["min_gap"])

    def test_hz_shows_silence(self):
        self.member("host")
        rows = self.rows("hz", "t", "-n1", "-i.01")
        self.assertEqual(rows, ["SAMPLES RATE BANDWIDTH MIN GAP MAX GAP", "0 0.0 Hz 0 B/s - -"])

    def test_stuck_listeners_hold_no_publisher_back_and_still_leave(self):
        self.configure(SMALL)
        writer = self.member("writer", "offer", "t", "never_block")
        unread = self.listen("echo", "t", "-b0")
        stopped = self.listen("hz", "t")
        stopped.send_signal(signal.SIGSTOP)

        def echo_is_stuck():
            before = self.subscribers()[0]["lost"]
            self.tell(writer, "send 1000 1000")
            return self.subscribers()[0]["lost"] - before >= 1000

        for _ in range(30):  # More than a pipe holds.
            self.tell(writer, "send 5 1000")
        self.wait_until(echo_is_stuck)
        self.assertEqual(self.pools()[0]["failed_loans"], 0)
        self.wait_until(lambda: self.subscribers()[0]["held"] == 0)
        unread.terminate()
        self.assertEqual(unread.wait(PATIENCE), 0)

    def test_a_signal_makes_the_last_member_remove_the_domain(self):
        for command, way in (
            (["echo", "t"], signal.SIGINT),
            (["hz", "t"], signal.SIGTERM),
            (["pub", "t", "x", "-n0"], signal.SIGHUP),
        ):
            host = self.member("host")
            guest = self.launch(*command, preexec_fn=lambda: signal.signal(way, signal.SIG_DFL))
            self.wait_until(lambda: self.json("topics")["topics"])
            self.finish(host)
            guest.send_signal(way)
            self.finish(guest)
            self.assertEqual(objects_of(self.domain), [])

    def test_echo_leaves_when_its_pipe_closes(self):
        writer = self.member("writer", "offer", "t", "plain")
        echo = self.listen("echo", "t")
        echo.stdout.close()
        self.tell(writer, "send 1 8")
        self.assertEqual((echo.wait(PATIENCE), echo.stderr.read()), (0, b""))
        self.assertEqual(self.subscribers(), [])

    def test_wait_creates_nothing_and_joins_whatever_configuration_comes(self):
        self.env["FLOE_CONFIG"] = "/nonexistent.toml"
        echo = self.launch("echo", "t", "--wait", "--history=1", "-n1")
        self.assertIn(b"waiting for the domain", echo.stderr.readline())
        self.assertEqual(objects_of(self.domain), [])
        self.configure(SMALL)
        self.member("writer", "publish", "t", "Point")
        self.assertIn("Point[], 100 bytes", self.finish(echo).stdout)

    def test_a_dead_domain_is_not_revived(self):
        self.crash(self.member("victim"))
        self.assertIn("no live participant", self.inspect("pub", "t", "x", status=1).stderr)
        self.assertEqual([one["state"] for one in self.json()["participants"]], ["dead"])


if __name__ == "__main__":
    main()
