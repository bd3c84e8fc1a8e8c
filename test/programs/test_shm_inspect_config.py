"""shm-inspect config: checking a file, and suggesting one."""

import json
import os

from shm_inspect_support import SMALL, ShmInspect
from support import main, not_on_qnx, objects_of


class ConfigApply(ShmInspect):
    MORE = (
        "[[segment]]\nmempool = [{ size = 1024, count = 12 }]\n"
        "[[segment]]\nname = 'logs'\nmempool = [{ size = 64, count = 1 }]\n"
    )

    def edit(self, text):
        self.configure(text)
        return self.env["FLOE_CONFIG"]

    def findings(self, status):
        return {one["code"]: one for one in self.json("doctor", status=status)["findings"]}

    def test_a_running_member_uses_what_is_applied(self):
        self.configure(SMALL)
        member = self.member("camera", "offer", "t", "plain", "loan", "10", "1000")
        path = self.edit(self.MORE)
        added = '2 chunks of 1 KiB to segment "default", 1 chunk of 64 B to segment "logs"'
        self.assertIn(added, self.findings(1)["config_not_applied"]["cause"])
        self.assertEqual(self.inspect("config", path, "--apply").stdout, f"Added {added}.\n")
        self.tell(member, "loan 2 1000")
        self.assertEqual([(one["count"], one["used"]) for one in self.pools()], [(12, 12)])
        self.assertIn("already", self.inspect("config", path, "--apply").stdout)
        self.assertNotIn("config_not_applied", self.findings(1))

    def test_a_file_that_could_not_join_is_refused_and_diagnosed(self):
        self.configure(SMALL)
        self.member("camera")
        for text, code, words in (
            ("[general]\nheartbeat_ms = 5\n" + SMALL, "config_mismatch", "heartbeat_ms is 100"),
            (SMALL + "writter = 'x'\n", "bad_config", "floe.toml:3"),
            (SMALL + "writer = 'no such group'\n", "bad_config", "the group 'no such group'"),
            (SMALL + "reader = 'no such group'\n", "bad_config", "the group 'no such group'"),
            ("[general]\ngroup = 'no such group'\n", "bad_config", "the group 'no such group'"),
            (SMALL.replace("1024", "'1 TiB'"), "out_of_memory", "/dev/shm"),
        ):
            path = self.edit(text)
            self.assertIn(words, self.findings(1)[code]["cause"])
            self.assertIn(words, self.inspect("config", path, "--apply", status=1).stderr)
        self.assertEqual([one["count"] for one in self.pools()], [10])

    @not_on_qnx("a pool takes its memory when it is sized")
    def test_memory_that_would_make_way_is_no_obstacle(self):
        self.use_private_shm()
        lazy = "[[segment]]\ncommit = 'lazy'\nmempool = [{ size = '1 MiB', count = 100 }]\n"
        self.configure(lazy)
        camera = self.member("camera", "offer", "t", "plain", "await", "t", "keep_latest", "100")
        self.tell(camera, "send 31 1000000")
        if self.json("domains")["shm_used"] < 30 << 20:
            self.skipTest("only the linux back end commits chunk by chunk")
        more = "[[segment]]\nname = 'more'\nmempool = [{ size = '1 MiB', count = 20 }]\n"
        path = self.edit(lazy + more)
        self.assertEqual(set(self.findings(0)), {"config_not_applied"})
        self.inspect("config", path, "--apply")

    def test_it_creates_no_domain(self):
        result = self.inspect("config", self.edit(SMALL), "--apply", status=1)
        self.assertIn("no domain", result.stderr)
        self.assertEqual(objects_of(self.domain), [])


class ConfigCheck(ShmInspect):
    FILE = """
        [general]
        version = 1

        [[segment]]
        name = "safety"
        lock = true
        [[segment.mempool]]
        size = "6 MiB"
        count = 4
        [[segment.mempool]]
        size = 128
        count = 8192

        [[segment]]
        name = "logs"
        commit = "lazy"
        [[segment.mempool]]
        size = "1 GiB"
        count = 5
    """

    def file(self, text):
        path = self.scratch() / "floe.toml"
        path.write_text(text)
        return path

    def test_json_lists_pools_smallest_first_and_nothing_is_created(self):
        document = self.json("config", self.file(self.FILE))
        self.assertEqual(
            [(segment["name"], segment["pools"]) for segment in document["segments"]],
            [
                ("safety", [{"size": 128, "count": 8192}, {"size": 6 << 20, "count": 4}]),
                ("logs", [{"size": 1 << 30, "count": 5}]),
            ],
        )
        self.assertEqual([segment["lock"] for segment in document["segments"]], [True, False])
        self.assertEqual(document["eager_bytes"], 25 << 20)
        self.assertEqual(document["bytes"], (25 << 20) + (5 << 30))
        self.assertEqual(objects_of(self.domain), [])

    def test_tables_total_the_memory(self):
        rows = self.rows("config", self.file(self.FILE))
        self.assertIn("safety - - eager yes 25.0 MiB", rows)
        self.assertIn("safety 6 MiB 4 24.0 MiB", rows)
        self.assertIn("Total: 5.0 GiB usable, of which 25.0 MiB is committed at start.", rows)

    def test_a_segment_without_a_name_has_the_one_that_it_will_run_with(self):
        path = self.file("[[segment]]\nchunkSize = 1024\nchunkCount = 4\n")
        self.assertEqual(self.json("config", path)["segments"][0]["name"], "default")

    def test_json_may_come_before_the_command(self):
        path = self.file(self.FILE)
        before = json.loads(self.inspect("--json", "config", path).stdout)
        self.assertEqual(before, self.json("config", path))

    def test_a_warning_goes_to_stderr_and_is_no_failure(self):
        result = self.inspect("config", self.file(self.FILE + "flavour = 1\n"), "--json")
        self.assertRegex(result.stderr, "warning: .*flavour")
        self.assertEqual(len(json.loads(result.stdout)["segments"]), 2)

    def test_a_bad_or_missing_file_is_a_problem(self):
        bad = self.file(self.FILE.replace("count = 4", "count = 0"))
        for path in bad, self.file("[[segment"), bad.parent / "missing.toml", bad.parent:
            result = self.inspect("config", path, "--json", status=1)
            self.assertEqual(result.stdout, "")
            self.assertIn(str(path), result.stderr)


class Suggest(ShmInspect):
    WORK = "offer t plain loan 40 1000 send 5 100000".split()

    def counts(self, *options):
        segment = self.json("config", "--suggest", *options)["segments"][0]
        return {pool["size"]: pool["count"] for pool in segment["pools"]}

    def test_floe_runs_the_same_work_with_the_suggested_file(self):
        first = self.member("work", *self.WORK)
        peaks = {p["size"]: p["peak"] for p in self.pools() if p["peak"]}
        self.assertEqual(list(peaks), [1024, 128 << 10])
        self.assertEqual(self.counts("--headroom", "0"), peaks)
        text = self.inspect("config", "--suggest").stdout
        self.finish(first)

        self.configure(text)
        self.member("work", *self.WORK)
        self.assertEqual(
            [(p["size"], p["count"], p["failed_loans"]) for p in self.pools()],
            [(size, peak + (peak + 1) // 2, 0) for size, peak in peaks.items()],
        )

    def test_a_pool_that_ran_out_is_doubled(self):
        self.configure(SMALL)
        self.member("greedy", "offer", "t", "plain", "loan", "11", "100")
        self.assertEqual(self.counts(), {1024: 20})

    def test_a_publisher_that_has_sent_nothing_keeps_a_pool(self):
        self.member("idle", "offer-reading", "r", "offer", "t", "plain", "send", "1", "1000")
        self.assertEqual(list(self.counts()), [128, 1024])

    def test_other_settings_and_unused_segments_are_kept(self):
        self.configure(f"""
            general = {{ heartbeat_ms = 70, group = "{os.getgid()}" }}
            limits = {{ participants = 9, subscribers_per_topic = 7 }}
            [[segment]]
            name = 'quote " and \\ é'
            reader = "{os.getgid()}"
            lock = true
            mempool = [{{ size = 1000, count = 3 }}]
        """)
        self.member("idle")
        original = self.json("config", self.env["FLOE_CONFIG"])
        self.assertEqual(self.json("config", "--suggest", self.scratch() / "new.toml"), original)

    def test_a_file_is_never_overwritten(self):
        self.member("idle")
        path = self.scratch() / "mine.toml"
        path.write_text("mine")
        self.assertIn("File exists", self.inspect("config", "--suggest", path, status=1).stderr)
        self.assertEqual(path.read_text(), "mine")


if __name__ == "__main__":
    main()
