"""Views keep what they show, and nothing writes to a sample."""

import numpy as np

import floe
from with_floe import WithFloe, main, objects_of

FRAME = {"number": "i4", "pose": {"x": "f8"}, "pixels": ("u1", (100, 100))}


class Loans(WithFloe):
    def publish_frame(self, out, number):
        loan = out.loan()
        loan.value["number"] = number
        loan.value["pixels"][:] = number
        out.publish(loan)

    def test_subscribers_view_the_very_bytes_that_the_loan_had(self):
        out, incoming = self.pair(FRAME)
        loan = out.loan()
        loan.value["pose"]["x"] = 2.5
        address = loan.value["pixels"].ctypes.data
        out.publish(loan)
        value = incoming.take().value
        self.assertEqual((value["pixels"].ctypes.data, value["pose"]), (address, {"x": 2.5}))
        self.assertEqual((value["pixels"].shape, out.copied_loans), ((100, 100), 0))

    def test_a_view_cannot_be_made_writable(self):
        out, incoming = self.pair(FRAME)
        self.publish_frame(out, 1)
        pixels = incoming.take().value["pixels"]
        self.assertRaises(ValueError, pixels.fill, 0)
        self.assertRaises(ValueError, pixels.setflags, write=True)
        self.assertTrue(memoryview(pixels.base).readonly)

    def test_a_view_keeps_its_chunk_after_all_else_has_gone(self):
        out, incoming = self.pair(FRAME)
        self.publish_frame(out, 1)
        row = memoryview(incoming.take().value["pixels"][50])
        for number in range(2, 200):
            self.publish_frame(out, number)
            incoming.take()
        self.node.close()
        self.assertEqual(set(row), {1})
        self.assertNotEqual(objects_of(self.domain), [])
        del row
        self.assertEqual(objects_of(self.domain), [])

    def test_views_count_against_max_held_and_small_samples_do_not(self):
        out, incoming = self.pair(bytes)
        for _ in range(100):
            out.publish(bytes(96))
        self.assertEqual(len([incoming.take().value for _ in range(100)]), 100)
        for _ in range(65):
            out.publish(bytes(97))
        views = [incoming.take().value for _ in range(64)]
        with self.fails("limit_reached", "copy()"):
            incoming.take()
        views.pop()
        self.assertEqual(incoming.take().nbytes, 97)

    def test_no_view_of_a_loan_reaches_the_published_sample(self):
        for size in 4, 10_000:
            out, incoming = self.pair(bytes, f"t{size}")
            for derive in (lambda a: a[1:]), memoryview, (lambda a: a.flat), np.ctypeslib.as_ctypes:
                loan = out.loan(size)
                loan.value[:] = 1
                view = derive(loan.value)
                out.publish(loan)
                sample = incoming.take()
                try:
                    view[1] = 9
                except ValueError:
                    pass  # Either is right.
                self.assertEqual(set(sample.value), {1})
            self.assertEqual(out.copied_loans, 4)

    def test_a_published_loan_refuses_every_use(self):
        out, incoming = self.pair(FRAME)
        loan = out.loan()
        pose, pixels = loan.value["pose"], loan.value["pixels"]
        with self.fails("invalid_argument", "another endpoint's"):
            self.node.publisher("other", FRAME).publish(loan)
        out.publish(loan)
        self.assertRaises(ValueError, pixels.fill, 1)
        self.assertRaises(ValueError, pixels.setflags, write=True)
        for use in lambda: pose.__setitem__("x", 1), lambda: loan.value, lambda: out.publish(loan):
            with self.fails("invalid_argument", "published"):
                use()
        self.assertEqual(incoming.unread, 1)

    def test_a_loan_survives_a_failed_publish(self):
        out = self.node.publisher("t", bytes, max_block=0)
        incoming = self.node.subscriber("t", floe.lossless(1))
        out.publish(b"first")
        loan = out.loan(1000)
        loan.shrink(200)
        with self.fails("timed_out", "lossless subscriber"):
            out.publish(loan)
        loan.value = bytes(range(200))
        incoming.take()
        out.publish(loan)
        self.assertEqual(incoming.take().value.tolist(), list(range(200)))

    def test_dropped_loans_go_back(self):
        out, _ = self.pair(FRAME, max_loans=1)
        out.loan()
        loan = out.loan()
        with self.fails("limit_reached", "max_loans"):
            out.loan()
        loan.discard()
        out.loan()
        for size, type in (1, FRAME), (None, bytes), (-1, bytes), (None, {"text": str}):
            with self.fails("invalid_argument", "loan"):
                self.node.publisher("u", type).loan(size)

    def test_parts_are_filled_in_place(self):
        lane = {"id": "u1", "points": floe.vector("f4")}
        type = floe.Type({"frame": str, "lanes": floe.vector(lane)}, header={"time": "i8"})
        out, incoming = self.pair(type)
        loan = out.loan(200)
        loan.header["time"] = 5
        loan.value.resize("lanes", 1)[0].resize("points", 2)[:] = 1.5
        loan.value["frame"] = "map"
        loan.value.resize("lanes", 2)[1]["points"] = [2.5]
        with self.fails("too_large", "lanes[1].points"):
            loan.value["lanes"][1].resize("points", 100)
        with self.fails("invalid_argument", "lanes[0].id"):
            loan.value["lanes"][0]["id"] = 256
        out.publish(loan)
        sample = incoming.take()
        points = [one["points"].tolist() for one in sample.value["lanes"]]
        self.assertEqual((sample.value["frame"], points), ("map", [[1.5, 1.5], [2.5]]))
        self.assertEqual((sample.header, out.copied_loans), ({"time": 5}, 0))

    def test_a_loan_may_be_given_its_own_values(self):
        out, incoming = self.pair({"id": "i4", "a": floe.vector("i4"), "b": floe.vector("i4")})
        loan = out.loan(100)
        loan.value["b"], loan.value["a"] = [7, 8], [1, 2]
        loan.value = {**loan.value, "id": 5}
        out.publish(loan)
        np.testing.assert_equal(incoming.take().value, {"id": 5, "a": [1, 2], "b": [7, 8]})
        out, incoming = self.pair(("f4", 4), "array")
        loan = out.loan()
        loan.value[:] = 3
        loan.value *= 2
        out.publish(loan)
        self.assertEqual(incoming.take().value.tolist(), [6] * 4)

    def test_fields_follow_an_element_that_moves(self):
        out, incoming = self.pair({"items": floe.vector({"id": "i4", "name": str})})
        loan = out.loan(200)
        first = loan.value.resize("items", 1)[0]
        first["name"] = "x"
        second = loan.value.resize("items", 2)[1]
        first["id"] = 5
        loan.value["items"] = loan.value["items"][::-1]
        self.assertEqual(dict(second), {"id": 5, "name": "x"})
        loan.value.resize("items", 1)
        with self.fails("invalid_argument", "removed"):
            second["id"] = 1

    def test_a_refused_field_is_empty_and_a_refused_loan_keeps_its_room(self):
        out, incoming = self.pair({"text": str, "numbers": floe.vector("i4")})
        loan = out.loan(500)
        with self.fails("invalid_argument", "numbers[1]"):
            loan.value["numbers"] = [1, 2.5, 3]
        out.withdraw()
        with self.fails("not_offered"):
            out.publish(loan)
        out.offer()
        loan.value["text"] = "x" * 400
        out.publish(loan)
        np.testing.assert_equal(incoming.take().value, {"text": "x" * 400, "numbers": []})


if __name__ == "__main__":
    main()
