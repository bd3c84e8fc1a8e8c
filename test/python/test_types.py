"""Types that Python declares, under C++'s checks."""

import ctypes
import pickle

import numpy as np

import floe
from with_floe import WithFloe, main

STAMP = [("source", "u1"), ("time", "u4")]


class Stamp(ctypes.Structure):
    _fields_ = [("source", ctypes.c_uint8), ("time", ctypes.c_uint32)]


class Wheel(ctypes.Structure):
    _fields_ = [("slip", ctypes.c_float), ("locked", ctypes.c_bool)]


class Types(WithFloe):
    def test_a_dtype_a_ctypes_struct_and_a_dict_match_their_cpp_twin(self):
        self.start_typed()
        numbers = floe.Type(np.int32, slice=True)
        for type in np.dtype(STAMP, align=True), STAMP, Stamp, dict(STAMP):
            client = self.node.client("count", type, numbers)
            self.assertEqual(client.call(Stamp(time=1), 60).value.tolist(), [0])
        self.assertEqual(self.node.publisher("number", int).subscriber_count, 1)
        self.assertEqual(self.node.publisher("matrix", ("f4", (3, 2))).subscriber_count, 1)

    def test_containers_match_in_all_three_forms(self):
        fields = [
            ("time", ctypes.c_int8),
            ("frame", floe.fixed_string(5)),
            ("wheels", floe.fixed_vector(Wheel, 3)),
            ("name", floe.string()),
            ("ranges", floe.vector(ctypes.c_double)),
        ]
        struct = type("Mixed", (ctypes.Structure,), {"_fields_": fields})
        out, incoming = self.pair(struct)
        self.assertEqual(out.type.size, ctypes.sizeof(struct))
        self.assertEqual(out.type, floe.Type(np.dtype(fields, align=True)))
        self.assertEqual(out.type, floe.Type(dict(fields)))
        out.publish(struct(frame=(2, b"ab"), wheels=(1, (Wheel(0.5, True),))))
        value = incoming.take().value
        self.assertEqual((value["frame"], value["wheels"].tolist()), ("ab", [(0.5, True)]))

    def test_cpp_refuses_each_difference_by_name(self):
        self.start_typed()
        for type, words in (
            (np.dtype(STAMP), "time is at byte"),
            ([("source", "u1"), ("time", "f4")], "time is"),
            ([("source", "u1"), ("tick", "u4")], "tick"),
            ([("source", "u1")], "missing"),
            (floe.Type(Stamp, name="car::Stamp"), "car::Stamp"),
            (floe.Type(Stamp, version=2), "version"),
            ("V8", "(unnamed)"),
        ):
            with self.subTest(words), self.fails("type_mismatch", words):
                self.node.client("count", type)

    def test_a_subscriber_with_a_type_insists_on_it_and_uses_its_names(self):
        self.start_typed()
        wheels = floe.Type(Wheel, name="specimens::Wheel", slice=True)
        sample = self.node.subscriber("points", floe.keep_latest(1), type=wheels, history=1).take()
        self.assertEqual(sample.value["slip"][0], 0.5)
        with self.fails("type_mismatch"):
            self.node.subscriber("points", floe.keep_latest(1), type=bytes)

    def test_a_subscriber_follows_a_topic_whose_type_changes(self):
        incoming = self.node.subscriber("t", floe.lossless(4))
        for type, value in ({"a": "i4"}, {"a": 1}), ({"b": str}, {"b": "x"}), ("f8", 2.5):
            self.node.publisher("t", type).publish(value)
        self.assertEqual([incoming.take().value for _ in range(3)], [{"a": 1}, {"b": "x"}, 2.5])

    def test_a_topic_with_no_type_says_so(self):
        other = self.node.publisher("ab", "i4")
        with self.fails("peer_gone", "pass type="):
            self.node.publisher("a*", timeout=0.01)
        self.assertEqual(self.node.publisher("ab").type, other.type)

    def test_every_number_makes_a_dtype_that_comes_back_and_a_type_that_pickles(self):
        dtype = np.dtype([(f"n{index}", code) for index, code in enumerate("?bBhHiIlLqQfd")])
        type = floe.Type(dtype, header=STAMP, name="a::B", version=3)
        self.assertEqual(type.dtype, dtype)
        self.assertEqual(repr(pickle.loads(pickle.dumps(type))), repr(type))

    def test_a_ctypes_struct_with_texts_is_a_value_of_its_own_type(self):
        struct = type("Texts", (ctypes.Structure,), {"_fields_": [("two", ctypes.c_char * 2 * 2)]})
        out, incoming = self.pair(struct)
        out.publish(struct.from_buffer_copy(b"abcd"))
        self.assertEqual(incoming.take().value["two"].tolist(), [b"ab", b"cd"])

    def test_what_cannot_be_shared_is_refused(self):
        def struct(*field):
            return type("Bad", (ctypes.Structure,), {"_fields_": [("inner", *field)]})

        endless = {}
        endless["again"] = endless
        for bad, words in (
            (struct(ctypes.c_void_p), "inner"),
            (struct(ctypes.POINTER(ctypes.c_int)), "inner"),
            (struct(ctypes.c_char_p), "inner"),
            (struct(ctypes.c_int, 3), "bit-field inner"),
            ({"a": {"b": object}}, "a.b is object"),
            ({"a": "U4"}, "fixed_string"),
            ({"a": "c8"}, "pair of floats"),
            ({"a": ">i4"}, "byte order"),
            ({"a b": "i4"}, "identifier"),
            ({"a": ("i4", 0)}, "length"),
            ({}, "no fields"),
            (endless, "deep"),
            (7, "no dtype"),
        ):
            with self.subTest(words), self.fails("invalid_argument", words):
                self.node.publisher("t", bad)


if __name__ == "__main__":
    main()
