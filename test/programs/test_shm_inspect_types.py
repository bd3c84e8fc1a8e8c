"""shm-inspect echo, pub, call and type, on topics that describe themselves."""

import json
import struct

from shm_inspect_support import ShmInspect
from support import main, setting

EGO = {
    "level": -3,
    "time": 2**64 - 1,
    "speed": 13.9,
    "steer": "-Infinity",
    "gear": 5,
    "frame": "base\x1b",
    "wheels": [{"slip": 0.25, "locked": False}, {"slip": 0.25, "locked": True}],
    "ranges": list(range(20)),
    "code": "ab",
    "hidden": "00000000",
}


class Fields(ShmInspect):
    def setUp(self):
        super().setUp()
        self.typed = self.start(setting("TYPED"))
        self.read_until(self.typed, "ready")

    def echo(self, topic, *options, **more):
        return self.inspect("echo", topic, "--history=1", "-n1", *options, **more)

    def sample(self, topic, *options):
        return json.loads(self.echo(topic, "--json", *options).stdout)

    def test_echo_prints_fields_and_cuts_long_arrays(self):
        self.assertEqual(
            self.echo("ego").stdout.splitlines()[1:],
            [
                "  header {source: 1, time: 2}",
                "  level: -3",
                "  time: 18446744073709551615",
                "  speed: 13.9",
                "  steer: -Infinity",
                "  gear: drive",
                r'  frame: "base\x1b"',
                "  wheels: [{slip: 0.25, locked: false}, {slip: 0.25, locked: true}]",
                "  ranges: [0, 1, 2, 3, 4, 5, 6, 7, ... 12 more]",
                '  code: "ab"',
                "  hidden: <00000000>",
            ],
        )
        self.assertIn("[0, 1, ... 18 more]", self.echo("ego", "--items=2").stdout)
        self.assertIn("18, 19]", self.echo("ego", "--items=0").stdout)
        self.assertIn("fd ee ee", self.echo("ego", "--hex").stdout)

    def test_json_has_the_value_and_says_what_it_has_cut(self):
        ego = self.sample("ego")
        self.assertEqual((ego["value"], ego["cut"]), (EGO, {}))
        self.assertEqual(ego["header_value"], {"source": 1, "time": 2})
        points = self.sample("points")
        self.assertEqual(points["value"], [{"f0": 0.5, "f1": True}] * 16)
        self.assertEqual(points["cut"], {"": 40_000})
        self.assertEqual(len(self.sample("points", "--items=0")["value"]), 40_000)
        lanes = [{"f0": n, "f1": [{"f0": n, "f1": n}] * (n - 6)} for n in (7, 8)]
        self.assertEqual(self.sample("scene")["value"], {"f0": "map", "f1": lanes, "f2": []})

    def test_field_picks_one(self):
        self.assertEqual(self.echo("ego", "--field", "wheels[1].locked").stdout, "true\n")
        self.assertEqual(self.echo("points", "--field", "[39999].f0").stdout, "0.5\n")
        self.assertEqual(self.sample("scene", "--field", "f1[1].f1[1].f0")["value"], 8)
        self.assertIn("has no wheels[2]", self.echo("ego", "--field", "wheels[2]").stderr)
        for path, words in {
            "sped": 'no field "sped"; it has level, time, speed',
            "wheels.slip": "wheels[0].slip",
            "wheels[4]": "below 4",
            "speed[0]": "speed is no list",
        }.items():
            self.assertIn(words, self.echo("ego", "--field", path, status=1).stderr)
        for path in "", "a..b", "a[", "a[-1]", "a[1]b", "a[99999999999999999999]":
            self.assertIn("not a field", self.echo("ego", "--field", path, status=2).stderr)

    def test_a_cpp_subscriber_gets_what_pub_was_given(self):
        value = dict(EGO, gear="reverse", frame="map", hidden="07 00 00 00")
        self.inspect("pub", "in/ego", "--value", json.dumps(value), "--header", '{"time": 9}')
        self.assertEqual(
            self.read_until(self.typed, "got"),
            "-3 18446744073709551615 13.9 -inf 1 map 1 7 9 0.25/0 0.25/1 got\n",
        )
        self.inspect("pub", "in/ego", "--value", '{"speed": 2, "ranges": [5, 6e0]}')
        self.assertEqual(self.read_until(self.typed, "got"), "0 0 2 0 0  6 0 0 got\n")

        scene = dict(self.sample("scene")["value"], f2=["a", "", "grün"])
        pub = self.launch("pub", "in/scene", "--value", "-")
        pub.stdin.write(b"\xef\xbb\xbf" + json.dumps(scene, indent=1).encode())
        self.finish(pub)
        self.assertEqual(self.read_until(self.typed, "got"), "map 7:7 8:8 8:8 a  grün got\n")

    def test_text_that_is_not_utf8_is_a_list_of_bytes_both_ways(self):
        echo = self.launch("echo", "ego", "--json", "--field=frame", "--items=1", "-n2")
        self.wait_until(lambda: self.json("topics", "ego")["topics"][0]["subscribers"])
        for frame in [255, 254, 0], "a" + "ü" * 19:
            self.inspect("pub", "ego", "--value", json.dumps({"frame": frame}))
        raw, cut = map(json.loads, self.finish(echo).stdout.splitlines())
        self.assertEqual(raw["value"], [255, 254, 0])
        self.assertEqual((cut["value"], cut["cut"]), ("a" + "ü" * 15, {"frame": 39}))

    def test_a_value_that_does_not_fit_is_refused_by_name(self):
        for value, words in {
            '{"level": 128}': "level is int8, and cannot take 128; give a whole number from -128",
            '{"level": -129}': "level is int8",
            '{"level": 1.5}': "level is int8",
            '{"time": -1}': "time is uint64",
            '{"time": 18446744073709551616}': "time is uint64",
            '{"speed": 1e39}': "speed is float32",
            '{"speed": 1e-60}': "speed is float32",
            '{"speed": "fast"}': "speed is float32",
            '{"speed": null}': "speed is float32",
            '{"gear": "fly"}': 'or one of "park", "reverse", "drive"',
            '{"frame": "%s"}' % ("x" * 41): "frame is FixedString<40>, and cannot take 41 bytes",
            '{"code": "abcde"}': "code is char[4]",
            '{"wheels": [{}, {"locked": 1}]}': "wheels[1].locked is bool",
            '{"wheels": [{}, {}, {}, {}, {}]}': "cannot take 5 elements; give at most 4",
            '{"wheels": [{"slide": 1}]}': 'wheels[0] has no field "slide"; it has slip, locked',
            '{"hidden": "00"}': "8 hex digits",
            '{"speed": 1, "f2": 2}': "speed is given twice",
            "[" * 50_000 + "]" * 50_000: "cannot take a list",
        }.items():
            with self.subTest(value[:50]):
                result = self.inspect("pub", "in/ego", "--value", value, status=1)
                self.assertIn(words, result.stderr)
        for value in "{speed: 1}", "", '{"speed": 1e999}', '{"speed": 1, "speed": 2}':
            self.assertIn("the value", self.inspect("pub", "t", "--value", value, status=2).stderr)
        self.assertIn("start one", self.inspect("pub", "t", "--value", "1", status=1).stderr)
        self.assertEqual(self.finish(self.typed).stdout, "")

    def test_parts_outside_the_payload_or_on_top_of_each_other_show_as_such(self):
        echo = self.launch("echo", "in/scene", "--json", "--items=0", "-n1")
        self.wait_until(lambda: self.json("topics", "in/scene")["topics"][0]["subscribers"][1:])
        # Ten lanes, each with all the rest of the payload for its points.
        head = struct.pack("=9I12x", 36, 10_000, 0, 48, 10, 0, 0, 0, 0)
        payload = head + struct.pack("=4I", 1, 48, 10, 0) * 10
        self.inspect("pub", "in/scene", "--hex", payload.hex())
        value = json.loads(self.finish(echo).stdout)["value"]
        self.assertEqual((value["f0"], value["f1"]), (None, [{"f0": 1, "f1": None}] * 10))

    def test_call_prints_each_response(self):
        lines = self.inspect("call", "count", '{"time": 3}', "--json").stdout.splitlines()
        self.assertEqual([json.loads(line)["value"] for line in lines], [[0], [0, 1], [0, 1, 2]])
        self.assertEqual(self.rows("call", "count", "--value", '{"time": 1}')[1:], ["[0]"])
        for arguments, words in (
            (["count", '{"time": -1}'], "time is uint32"),
            (["count", "--timeout=0.05"], "has not responded in 0.05 s"),
            (["nobody"], "has no server"),
        ):
            self.assertIn(words, self.inspect("call", *arguments, status=1).stderr)

    def test_call_ends_when_its_server_dies_and_can_wait_for_one(self):
        call = self.launch("call", "count", "--timeout=1000")
        self.wait_until(lambda: self.json("topics")["services"][0]["clients"])
        self.crash(self.typed)
        self.assertIn("count", self.finish(call, status=1).stderr)
        call = self.launch("call", "count", '{"time": 1}', "--wait", "--field=[0]")
        self.start(setting("TYPED"))
        self.assertEqual(self.finish(call).stdout, "0\n")

    def test_type_lists_the_fields_of_topics_and_services(self):
        rows = self.rows("type", "ego")
        for row in (
            "speed 16 4 float32",
            "gear 24 1 enum specimens::Gear of uint8 (park = 0, reverse = 1, drive = 5)",
            "wheels[].locked +4 1 bool",
            "The header is Stamp (8 bytes, aligned to 4).",
        ):
            self.assertIn(row, rows)
        self.assertIn("The response is int[] (4 bytes, aligned to 4).", self.rows("type", "count"))
        speed = self.json("type", "ego")["payload"]["shape"]["fields"][2]
        self.assertEqual((speed["name"], speed["shape"]["kind"]), ("speed", "floating"))
        self.assertIn("start one", self.inspect("type", "nothing", status=1).stderr)

    def test_type_passes_an_encoding_on(self):
        self.assertIn("in protobuf as car.Plan", self.inspect("type", "plan").stdout)
        self.assertEqual(self.inspect("type", "plan", "--as", "schema").stdout, "\x1b" * 100_000)
        self.assertIn("no schema", self.inspect("type", "ego", "--as=schema", status=1).stderr)

    def test_doctor_names_the_field(self):
        host = self.member("host")
        self.finish(self.typed)
        self.read_until(self.start(setting("TYPED"), "swapped"), "ready")
        self.read_until(self.start(setting("TYPED")), "ready")
        findings = json.dumps(self.json("doctor", "-d", self.domain, status=1))
        self.assertIn("is speed at the publisher and steer at the subscriber", findings)
        self.finish(host)


if __name__ == "__main__":
    main()
