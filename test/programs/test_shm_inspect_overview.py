"""shm-inspect's overview, and the commands that each print one part of it."""

import json
import signal

from shm_inspect_support import HOSTILE, SMALL, ShmInspect
from support import main, not_on_qnx, objects_of
from terminal import Terminal


class Overview(ShmInspect):
    def states(self):
        return {p["name"]: p["state"] for p in self.json()["participants"]}

    def used(self):
        return sum(pool["used"] for s in self.json()["segments"] for pool in s["pools"])

    def test_json_describes_participants_topics_and_every_pool(self):
        radar, planner = self.pair()
        document = self.json()
        self.assertEqual(document["domain"], self.domain)
        ids = {p["name"]: p["id"] for p in document["participants"]}
        pids = {p["name"]: p["pid"] for p in document["participants"]}
        self.assertEqual(pids, {"radar": radar.pid, "planner": planner.pid})

        (topic,) = document["topics"]
        self.assertEqual((topic["name"], topic["type"]), ("Radar/Front/Points", "Point[]"))
        payload = {"name": "Point", "size": 4, "alignment": 4, "version": 7}
        detail = {"payload": payload, "slice": True, "header": None}
        detail.update(variable=False, encoding=None)
        self.assertEqual(topic["type_detail"], detail)
        (publisher,), (subscriber,) = topic["publishers"], topic["subscribers"]
        self.assertEqual(len({publisher.pop("id"), subscriber.pop("id"), *ids.values()}), 4)
        self.assertEqual(
            publisher,
            dict(participant=ids["radar"], type="Point[]", type_detail=detail, segment="default",
                 history=2, offered=True, published=3, mean_size=100, max_loans=8,
                 all_loans_out=False, refused_loans=0, timeouts=0),
        )
        self.assertEqual(
            subscriber,
            dict(participant=ids["planner"], type=None, type_detail=None, delivery="keep_latest",
                 depth=4, unread=1, held=1, lost=0, full=False, refusals=[], taken=1, max_held=8,
                 refused_takes=0, missed_deadlines=0),
        )

        (segment,) = document["segments"]
        pools = segment["pools"]
        self.assertEqual(segment["name"], "default")
        self.assertEqual((pools[0]["size"], pools[-1]["size"]), (128, 64 << 20))
        self.assertEqual([pool["used"] for pool in pools], [2] + [0] * (len(pools) - 1))
        for pool in pools:
            self.assertTrue(pool["used"] <= pool["committed"] <= pool["count"], pool)

    def test_tables_show_the_same_and_only_count_untouched_pools(self):
        radar, planner = self.pair()
        pools = self.pools()
        rows = self.rows()
        for row in (
            f"Domain {self.domain}: 2 participants, 1 topic",
            f"radar {radar.pid} alive 1 0 2",
            "Radar/Front/Points: Point[]",
            f"pub radar {radar.pid} history 2 3",
            f"sub planner {planner.pid} keep_latest(4) 1 1 0",
            f"Not shown: {len(pools) - 1} untouched pools. See pools --all.",
        ):
            self.assertIn(row, rows)
        (pool,) = [row for row in rows if row.startswith("default ")]
        self.assertRegex(pool, f"^default 128 B 2 {pools[0]['peak']} {pools[0]['count']} 0 78% ")

    def test_ordinary_names_fit_80_columns(self):
        topic = "Perception/FrontLeftRadar/TrackedObjects"
        self.member("front_left_radar", "publish", topic, "perception::radar::TrackedObjectList3d")
        self.member("trajectory_planner", "subscribe", topic)
        self.assertLessEqual(max(map(len, self.inspect().stdout.splitlines())), 80)

    @not_on_qnx("QNX has no wcswidth")
    def test_columns_line_up_whatever_the_script(self):
        cells = {"plain-name-here": 15, "kamera-süd": 10, "前方カメラ": 10}
        for name in cells:
            self.member(name.encode())
        lines = [line for line in self.inspect().stdout.splitlines() if "alive" in line]
        widths = [len(line) - len(line.split()[0]) + cells[line.split()[0]] for line in lines]
        self.assertEqual(widths, widths[:1] * 3)

    def test_a_topic_with_only_an_untyped_subscriber_has_no_type(self):
        self.member("logger", "subscribe", "quiet")
        (topic,) = self.json()["topics"]
        self.assertEqual((topic["type"], topic["publishers"]), (None, []))
        self.assertIn("quiet: any type", self.rows())

    def test_a_stopped_process_is_unresponsive_and_keeps_its_chunks(self):
        radar, planner = self.pair()
        self.finish(radar)
        planner.send_signal(signal.SIGSTOP)
        self.wait_until(lambda: self.states() == {"planner": "unresponsive"})
        self.assertIn(f"planner {planner.pid} unresponsive 0 1 2", self.rows())
        self.assertEqual(self.used(), 2)
        planner.send_signal(signal.SIGCONT)
        self.wait_until(lambda: self.states() == {"planner": "alive"})

    def test_a_killed_process_stays_dead_because_looking_cleans_nothing(self):
        victim = self.member("victim")
        self.crash(victim)
        leftovers = sorted(objects_of(self.domain))
        self.wait_until(lambda: self.states() == {"victim": "dead"})
        self.assertIn(f"victim {victim.pid} dead 0 0 0", self.rows())
        self.assertEqual(sorted(objects_of(self.domain)), leftovers)

    def test_a_survivor_frees_the_chunks_of_a_killed_process(self):
        self.member("survivor")
        radar, planner = self.pair()
        self.finish(radar)
        self.assertEqual(self.used(), 2)
        planner.kill()
        self.wait_until(lambda: self.states() == {"survivor": "alive"} and self.used() == 0)

    def test_hostile_names_reach_neither_the_terminal_nor_the_json_syntax(self):
        self.member(HOSTILE, "publish", HOSTILE, HOSTILE)
        tables = self.inspect().stdout
        self.assert_harmless(tables)
        self.assertEqual(tables.lower().count(r"a\x1b[2j"), 5)

        text = self.inspect("--json").stdout
        self.assert_harmless(text)
        self.assertTrue(text.isascii())
        document, name = json.loads(text), HOSTILE.decode(errors="replace")
        self.assertEqual(document["participants"][0]["name"], name)
        self.assertEqual(document["topics"][0]["name"], name)
        self.assertEqual(document["topics"][0]["type"], name + "[]")

    def test_the_option_chooses_the_domain_before_the_environment(self):
        self.member("here")
        self.env["FLOE_DOMAIN"] = self.domain + "-other"
        self.inspect(status=1)
        self.assertEqual(self.json("--domain", self.domain)["domain"], self.domain)


class Parts(ShmInspect):
    def test_each_command_prints_its_part_of_the_overview(self):
        self.pair()
        self.member("planner", "serve", "route", "notify", "alarm")
        whole, lines = self.json(), self.rows()
        for command, keys in dict(
            participants=["participants"],
            topics=["topics", "services", "events"],
            pools=["segments"],
        ).items():
            self.assertEqual(self.json(command), {key: whole[key] for key in ["domain", *keys]})
            part = self.rows(command)
            self.assertTrue(part and set(part) < set(lines), part)

    def test_services_and_events_show_with_both_sides(self):
        server = self.member("map", "serve", "route", "listen", "alarm")
        client = self.member("driver", "call", "route", "notify", "alarm")
        rows = self.rows()
        for row in (
            f"Domain {self.domain}: 2 participants, 0 topics, 1 service, 1 event",
            "route: Stamp -> Reading",
            f"server map {server.pid} 2 2 0",
            f"client driver {client.pid} 128 0 0",
            f"notifier driver {client.pid} 1",
            f"sub map {server.pid} 1 0",
        ):
            self.assertIn(row, rows)

    def test_a_glob_chooses_topics_services_and_events(self):
        self.member("a", "subscribe", "Radar/Left", "subscribe", "Lidar", "serve", "Radar/Reset")
        self.member("b", "listen", "Radar/Fault", "listen", "other")
        found = self.json("topics", "Radar/*")
        names = [one["name"] for kind in ("topics", "services", "events") for one in found[kind]]
        self.assertEqual(names, ["Radar/Left", "Radar/Reset", "Radar/Fault"])
        self.assertEqual(self.rows("topics", "x*"), ['No topic, service or event matches "x*".'])

    def test_pools_name_their_holders_and_count_failed_loans(self):
        self.configure(SMALL)
        reader = self.member("reader", "await", "t", "lossless", "4")
        writer = self.member("writer", "offer", "t", "plain", "send", "3", "256")
        self.tell(reader, "take")
        self.tell(writer, "loan 9 256")
        rows = self.rows("pools")
        self.assertEqual(
            rows[1:],
            [
                "default 1 KiB 10 10 10 2 25% 10.0 KiB",
                f"writer (pid {writer.pid}): 7 loaned",
                f"reader (pid {reader.pid}): 2 unread, 1 held",
            ],
        )
        (pool,) = self.pools()
        self.assertEqual((pool["peak"], pool["failed_loans"], pool["mean_payload"]), (10, 2, 256))
        holders = [(h["pid"], h["loaned"], h["unread"], h["held"]) for h in pool["holders"]]
        self.assertEqual(holders, [(writer.pid, 7, 0, 0), (reader.pid, 0, 2, 1)])

    def test_all_adds_the_untouched_pools(self):
        self.member("idle")
        pools = self.pools()
        self.assertEqual(len(self.rows("pools", "--all")), 1 + len(pools))

    def test_colour_is_for_a_terminal_that_wants_it(self):
        self.member("here")
        self.assertIn("\x1b[32malive", Terminal(self).read_all())
        self.assert_harmless(self.inspect().stdout)
        self.env["NO_COLOR"] = "1"
        self.assertRegex(Terminal(self).read_all(), r"^[^\x1b]*alive[^\x1b]*$")


if __name__ == "__main__":
    main()
