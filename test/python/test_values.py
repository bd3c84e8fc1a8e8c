"""Values to and from C++, and those that do not fit."""

import collections
import dataclasses
import decimal
import math
import pickle
import random

import numpy as np

import floe
from with_floe import WithFloe, main

WHEEL = {"slip": "f4", "locked": bool}
MIXED = {
    "level": "i1",
    "time": "u8",
    "speed": "f4",
    "on": bool,
    "frame": floe.fixed_string(4),
    "grid": ("u2", (2, 3)),
    "code": "S4",
    "blob": "V4",
    "wheels": floe.fixed_vector(WHEEL, 2),
    "notes": floe.vector({"text": str, "data": bytes}),
}

# A value, the field that it does not fit, and words of the message.
MISFITS = [
    ({"level": 128}, "level", "from -128 to 127"),
    ({"level": -129}, "level", "-129"),
    ({"level": 1.5}, "level", "whole number"),
    ({"level": "1"}, "level", "'1'"),
    ({"level": math.nan}, "level", "nan"),
    ({"time": -1}, "time", "from 0 to"),
    ({"time": 2**64}, "time", "uint64"),
    ({"time": 10**5000}, "time", "bits"),
    ({"time": 1.7e18}, "time", "whole number"),
    ({"speed": 1e39}, "speed", "3.4e38"),
    ({"speed": np.complex64(1j)}, "speed", "real"),
    ({"speed": decimal.Decimal("1e400")}, "speed", "real"),
    ({"time": decimal.Decimal("1.00000000000000000001")}, "time", "whole"),
    ({"time": np.timedelta64(5, "Y")}, "time", "whole"),
    ({"grid": np.full((2, 3), 1 + 2j)}, "grid[0][0]", "2j"),
    ({"grid": np.ma.masked_greater([[1, 2, 3], [4, 5, 9]], 8)}, "grid[1][2]", "masked"),
    ({"grid": [b"abc", b"def"]}, "grid[0]", "frombuffer"),
    ({"code": b"a\0b"}, "code", "no NUL"),
    ({"blob": np.float32(1)}, "blob", "tobytes"),
    ({"wheels": [(1, True, 3)]}, "wheels[0]", "tuple"),
    ({"speed": None}, "speed", "None"),
    ({"on": 2}, "on", "True or False"),
    ({"frame": "ééé"}, "frame", "6 bytes; give at most 4"),
    ({"frame": "\ud800"}, "frame", "a str"),
    ({"frame": 7}, "frame", "a str"),
    ({"grid": [[1, 2, 3]]}, "grid", "exactly 2"),
    ({"grid": np.zeros((2, 4), "u2")}, "grid[0]", "exactly 3"),
    ({"grid": np.array([[1, 2, 3], [4, -5, 6]])}, "grid[1][1]", "-5"),
    ({"grid": np.full((2, 3), 0.5)}, "grid[0][0]", "0.5"),
    ({"grid": np.full((2, 3), -1, "i2")}, "grid[0][0]", "-1"),
    ({"wheels": [{}] * 3}, "wheels", "at most 2"),
    ({"wheels": [{}, {"slpi": 1}]}, "wheels[1].slpi", "slip"),
    ({"wheels": np.array([(3,)], [("locked", "i4")])}, "wheels[0].locked", "True or False"),
    ({"notes": [{"data": [1, 256]}]}, "notes[0].data[1]", "256"),
    ({"notes": "text"}, "notes", "a list"),
    ({"\x1b": 1}, "\x1b", "\\x1b"),
    ({5: 1}, "5", "level"),
    ([1], "", "a dict"),
]


class Values(WithFloe):
    def test_a_subscriber_that_declares_nothing_reads_what_cpp_wrote(self):
        self.start_typed()
        sample = self.kept_by_peer("ego")
        ego = dict(sample.value)
        self.assertEqual(ego.pop("wheels").tolist(), [(0.25, False), (0.25, True)])
        self.assertEqual(ego.pop("ranges").tolist(), list(range(20)))
        self.assertEqual(ego.pop("hidden").tobytes(), bytes(4))
        self.assertAlmostEqual(ego.pop("speed"), 13.9, 5)
        expected = dict(level=-3, time=2**64 - 1, steer=-math.inf, gear=5)
        self.assertEqual(ego, dict(expected, frame="base\x1b", code="ab"))
        self.assertEqual((sample.header, sample.type.name), ({"source": 1, "time": 2}, "Ego"))

        frame, lanes, labels = self.kept_by_peer("scene").value.values()
        points = [lane["f1"].tolist() for lane in lanes]
        self.assertEqual((frame, points, labels), ("map", [[(7, 7)], [(8, 8), (8, 8)]], []))
        wheels = self.kept_by_peer("points").value
        self.assertEqual((wheels.shape, wheels["f0"].sum()), ((40_000,), 20_000))
        self.assertEqual(self.kept_by_peer("plan").type.encoding.schema_name, "car.Plan")

    def test_cpp_reads_what_python_publishes_with_the_topics_type(self):
        peer = self.start_typed()
        ego = dict(level=1, time=2, speed=3.5, gear="drive", frame="py", ranges=range(20))
        ego.update(wheels=[{"slip": 0.5, "locked": True}], hidden=(6).to_bytes(4, "little"))
        self.node.publisher("in/ego").publish(ego, header={"time": 9})
        self.assertEqual(self.read_until(peer, "got"), "1 2 3.5 0 5 py 1 6 9 0.5/1 got\n")
        scene = {"f0": "map", "f1": [{"f0": 3, "f1": [{"f1": 4}, {"f1": 5}]}], "f2": ["a", "bc"]}
        self.node.publisher("in/scene").publish(scene)
        self.assertEqual(self.read_until(peer, "got"), "map 3:4 3:5 a bc got\n")

    def test_every_value_that_is_read_can_be_published_again(self):
        self.start_typed()
        for topic in "ego", "scene", "points", "maybes", "plan":
            first = self.kept_by_peer(topic)
            out, incoming = self.pair(first.type, "copy/" + topic)
            out.publish(first.value, first.header)
            np.testing.assert_equal(incoming.take().value, first.value)
        out, incoming = self.pair(None, "all")
        out.publish({})
        first = incoming.take()
        out.publish(pickle.loads(pickle.dumps(first.value)))
        np.testing.assert_equal(incoming.take().value, first.value)

    def test_a_value_that_does_not_fit_names_its_field_and_sends_nothing(self):
        out, incoming = self.pair(MIXED, max_loans=1)
        for value, field, words in MISFITS:
            with self.subTest(field=field, words=words):
                with self.assertRaises(floe.FieldError) as caught:
                    out.publish(value)
                error = pickle.loads(pickle.dumps(caught.exception))
                self.assertEqual(error.field, field)
                self.assertIn(words, error.message)
        self.assertIsNone(incoming.take())

    def test_other_forms_of_a_value_are_taken(self):
        out, incoming = self.pair(MIXED)
        wheel = dataclasses.make_dataclass("Wheel", ["slip"])
        named = collections.namedtuple("Wheel", "locked")
        out.publish(
            {
                "level": np.int64(-128),
                "time": 1e6,
                "speed": np.float64(math.inf),
                "on": np.True_,
                "frame": b"\xff\0a",
                "grid": np.arange(6.0).reshape(3, 2).T,
                "wheels": (wheel(0.5), named(True)),
                "notes": [collections.OrderedDict(data=bytearray(b"ab"))],
            }
        )
        value = incoming.take().value
        self.assertEqual(value.pop("grid").tolist(), [[0, 2, 4], [1, 3, 5]])
        self.assertEqual(value.pop("wheels").tolist(), [(0.5, False), (0, True)])
        self.assertEqual(value.pop("notes")[0]["data"].tobytes(), b"ab")
        self.assertEqual((value.pop("blob").tolist(), value.pop("code")), ([0] * 4, ""))
        expected = dict(level=-128, time=10**6, speed=math.inf, on=True, frame="\udcff\0a")
        self.assertEqual(value, expected)

    def test_rows_and_tuples_fill_structs_and_bytes_are_only_bytes(self):
        out, incoming = self.pair(floe.Type({"x": "f4", "y": "f4"}, slice=True))
        for points in np.arange(4.0).reshape(2, 2), [(0, 1), (2, 3)]:
            out.publish(points)
            self.assertEqual(incoming.take().value.tolist(), [(0, 1), (2, 3)])
        with self.fails("invalid_argument", "tobytes"):
            self.node.publisher("raw", bytes).publish(np.ones(2, "f4"))

    def test_an_optional_has_its_value_if_one_is_given(self):
        self.start_typed()
        out, incoming = self.pair(None, "maybes")
        out.publish([{"value": 5}, None, {"value": 6, "has_value": False}])
        self.assertEqual(incoming.take().value.tolist(), [(5, True), (0, False), (6, False)])

    def test_what_is_left_out_is_zero_in_a_chunk_that_was_used(self):
        out, incoming = self.pair({"n": "i4", "data": ("u1", 100_000), "text": "S9000"})
        for _ in range(20):
            out.publish({"n": 1, "data": np.full(100_000, 7), "text": "x" * 9000})
            incoming.take()
            out.publish({})
            value = incoming.take().value
            self.assertEqual((value["n"], value["data"].any(), value["text"]), (0, False, ""))

    def test_messages_of_random_shapes_come_back_whole(self):
        choice = random.Random(18)
        out, incoming = self.pair({"name": str, "rows": floe.vector(floe.vector("f8"))})
        for _ in range(200):
            rows = [[choice.random()] * choice.randrange(9) for _ in range(choice.randrange(9))]
            name = "é" * choice.randrange(200)
            out.publish({"name": name, "rows": rows})
            value = incoming.take().value
            self.assertEqual((value["name"], [row.tolist() for row in value["rows"]]), (name, rows))


if __name__ == "__main__":
    main()
