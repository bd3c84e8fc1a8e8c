"""Services, events, discovery, latest values, wait sets and asyncio."""

import asyncio
import concurrent.futures
import os
import select
import threading
import weakref

import floe
from with_floe import PATIENCE, WithFloe, main


class Endpoints(WithFloe):
    def test_a_client_that_declares_nothing_calls_a_cpp_server(self):
        peer = self.start_typed()
        client = self.node.client("count")
        responses = [one.value.tolist() for one in client.send({"time": 3})]
        self.assertEqual(responses, [[0], [0, 1], [0, 1, 2]])
        with self.fails("timed_out", "within 0.05 s"):
            client.call({"time": 0}, timeout=0.05)
        pending = client.send({"time": 0})
        peer.kill()
        with self.fails("peer_gone"):
            pending.take(PATIENCE)
        self.assertFalse(client.wait_for_server(0.01))

    def test_a_server_answers_in_any_order_with_values_and_loans(self):
        server = self.node.server("s", "i4", bytes)
        client = self.node.client("s")
        first, second = client.send(1), client.send(2)
        one, two = server.take(), server.take()
        loan = server.loan(two, 500)
        loan.value[:] = two.value
        with self.fails("invalid_argument", "another request"):
            server.respond(one, loan)
        with self.fails("invalid_argument", "not taken from this server"):
            self.node.server("other", "i4", bytes).respond(one, b"")
        server.respond(two, loan)
        self.assertEqual(second.take().value.tolist(), [2] * 500)
        self.assertFalse(server.is_abandoned(one))
        first.close()
        self.assertTrue(server.is_abandoned(one))

    def test_threads_share_a_client_and_a_server(self):
        server = self.node.server("s", "i4", "i4")
        client = self.node.client("s")

        def serve():
            for request in server:
                server.respond(request, -request.value)

        with concurrent.futures.ThreadPoolExecutor(5) as pool:
            serving = pool.submit(serve)
            answers = list(pool.map(lambda n: client.call(n, PATIENCE).value, range(300)))
            server.close()
            serving.result()
        self.assertEqual(answers, [-n for n in range(300)])

    def test_a_call_that_waits_holds_up_no_other_and_ends_when_its_client_closes(self):
        server = self.node.server("s", "i4", "i4")
        client = self.node.client("s")
        with concurrent.futures.ThreadPoolExecutor(2) as pool:
            unanswered = pool.submit(client.call, 1, None)
            server.take(PATIENCE)
            answered = pool.submit(client.call, 2, None)
            server.respond(server.take(PATIENCE), 3)
            self.assertEqual(answered.result(PATIENCE).value, 3)
            client.close()
            with self.fails("shut_down"):
                unanswered.result(PATIENCE)

    def test_every_thread_that_waits_for_the_first_latest_value_gets_it(self):
        latest = self.node.latest("t")
        with concurrent.futures.ThreadPoolExecutor(3) as pool:
            waits = [pool.submit(latest.get, PATIENCE) for _ in range(3)]
            self.wait_until(lambda: all(one.running() for one in waits))
            self.node.publisher("t", "i4").publish(7)
            self.assertEqual([one.result(PATIENCE / 2).value for one in waits], [7] * 3)

    def test_a_refused_publisher_does_not_end_the_wait_for_another(self):
        incoming = self.node.subscriber("t", floe.lossless(1))
        refused = self.node.publisher("t", "i4", never_block=True)
        with self.fails("delivery_mismatch"):
            incoming.wait_for_publishers(0.05)
        made = [refused]
        later = threading.Timer(0.1, lambda: made.append(self.node.publisher("t", "i4")))
        later.start()
        self.assertTrue(incoming.wait_for_publishers(PATIENCE))
        later.join()

    def test_events_come_in_order(self):
        events, notifier = self.node.event_subscriber("e"), self.node.notifier("e")
        self.assertIsNone(events.take(0.01))
        notifier.notify()
        notifier.notify(7)
        self.assertEqual([events.take(), events.take()], [(0, self.node.id), (7, self.node.id)])
        with self.fails("invalid_argument", "id is -1"):
            notifier.notify(-1)

    def test_latest_keeps_the_newest_value_of_any_publisher(self):
        first, second = (self.node.publisher("t", ("i4", 50), history=1) for _ in range(2))
        second.publish([1] * 50)
        first.publish([2] * 50)
        latest = self.node.latest("t")
        old = latest.get().value
        for number in 3, 4:
            second.publish([number] * 50)
        second.close()
        self.assertEqual([old[0], latest.get().value[0], latest.get().value[0]], [2, 4, 4])
        self.assertIsNone(self.node.latest("silent").get(0.01))

    def test_discovery_sees_a_peer_come_and_die(self):
        changes = self.node.discovery("ego")
        peer = self.start_typed()
        what, endpoint = changes.take(PATIENCE)
        self.assertEqual((what, endpoint.role), ("appeared", "publisher"))
        self.assertEqual(endpoint.type.name, "Ego")
        self.assertEqual(self.node.find("ego"), [endpoint])
        self.assertEqual([one.pid for one in self.node.participants("ty*")], [peer.pid])
        peer.kill()
        self.assertEqual(changes.take(PATIENCE).what, "died")

    def test_a_wait_set_lists_the_ready_sources(self):
        out, incoming = self.pair("i4")
        events = self.node.event_subscriber("e")
        waits = self.node.wait_set()
        waits.attach(incoming)
        waits.attach(events)
        self.assertEqual(waits.wait(0.01), [])
        descriptor = waits.fileno()
        out.publish(1)
        self.assertEqual(select.select([waits], [], [], PATIENCE)[0], [waits])
        self.assertEqual((waits.wait(), waits.fileno()), ([incoming], descriptor))
        waits.detach(incoming)
        self.assertEqual(waits.wait(0), [])
        closed = weakref.ref(events)
        events.close()
        del events
        self.assertIsNone(closed())

    def test_bad_arguments_are_named(self):
        for call, code, words in (
            (lambda: self.node.publisher("t", "i4", history=-1), "invalid_argument", "history"),
            (lambda: self.node.publisher("t", "i4", history=9999), "invalid_argument", "history"),
            (lambda: self.node.publisher("a\0", "i4"), "bad_name", "NUL"),
            (lambda: self.node.subscriber(5, floe.lossless(1)), "invalid_argument", "topic"),
            (lambda: self.node.subscriber("t", 5), "invalid_argument", "keep_latest"),
            (lambda: self.pair("i4")[1].take("1"), "invalid_argument", "timeout"),
            (lambda: self.pair("i4")[0].publish(1, header=1), "invalid_argument", "header"),
            (lambda: floe.Participant.join("a", domain="a b"), "bad_name", "a b"),
        ):
            with self.subTest(words), self.fails(code, words):
                call()

    def test_a_long_max_block_is_waited_out(self):
        out = self.node.publisher("t", "i4", max_block=0.25)
        incoming = self.node.subscriber("t", floe.lossless(1))
        out.publish(1)
        with self.fails("timed_out", "0.25 s in all"):
            out.publish(2)
        self.assertEqual((incoming.take().value, incoming.take()), (1, None))

    def test_async_for_gets_every_sample_of_another_process(self):
        incoming = self.node.subscriber("t", floe.lossless(8))
        peer = self.start_python(
            """
            out = floe.Participant.join("peer").publisher("t", "i4", max_block=None)
            for number in range(3000):
                out.publish(number)
            """
        )

        async def collect():
            numbers = []
            async for sample in incoming:
                numbers.append(sample.value)
                if sample.value == 2999:
                    return numbers

        self.assertEqual(asyncio.run(asyncio.wait_for(collect(), PATIENCE)), list(range(3000)))
        self.finish(peer)

    def test_tasks_share_a_subscriber_and_end_when_it_does(self):
        async def scene(end):
            node = self.join("async")
            out, incoming = node.publisher("t", "i4"), node.subscriber("t", floe.lossless(64))
            numbers = []

            async def collect():
                async for sample in incoming:
                    numbers.append(sample.value)

            with self.assertRaises(asyncio.TimeoutError):
                await asyncio.wait_for(incoming.take_async(), 0.01)
            tasks = asyncio.gather(collect(), collect())
            for number in range(50):
                out.publish(number)
                while len(numbers) <= number:
                    await asyncio.sleep(0)
            ender = threading.Thread(target=end, args=(node, incoming))
            ender.start()
            await asyncio.wait_for(tasks, PATIENCE)
            ender.join()
            node.close()
            self.assertEqual(numbers, list(range(50)))

        counts = set()
        for end in (lambda n, s: s.close()), (lambda n, s: n.shutdown()), (lambda n, s: n.close()):
            asyncio.run(scene(end))
            counts.add(len(os.listdir("/proc/self/fd")))
        self.assertEqual(len(counts), 1)


if __name__ == "__main__":
    main()
