"""Ctrl-C, threads, the interpreter's exit, and fork."""

import pathlib
import signal
import sys
import threading

import floe
from with_floe import PATIENCE, WithFloe, main, objects_of

WAITS = {
    "take": "node.subscriber('t', floe.keep_latest(1)).take(None)",
    "for": "list(node.event_subscriber('t'))",
    "subscribers": "node.publisher('t', 'i4').wait_for_subscribers()",
    "type": "node.publisher('t', timeout=None)",
    "wait set": "node.wait_set().wait()",
    "call": "s = node.server('s', 'i4', 'i4'); node.client('s').call(1, None)",
    "publish": "s = node.subscriber('t', floe.lossless(1)); "
    "p = node.publisher('t', 'i4', max_block=None); p.publish(1); p.publish(2)",
    "domain": "floe.Participant.join('a', domain=node.domain + '-none', wait_for_domain=1000)",
    "asyncio": "asyncio.run(node.subscriber('t', floe.keep_latest(1)).take_async())",
}


class Process(WithFloe):
    def test_ctrl_c_ends_every_wait_and_the_process_leaves(self):
        self.node.close()
        for name, wait in WAITS.items():
            with self.subTest(name):
                process = self.start_python(
                    f"import asyncio; node = floe.Participant.join('w'); print('ready'); {wait}"
                )
                self.read_until(process, "ready")
                stat = pathlib.Path(f"/proc/{process.pid}/stat")
                self.wait_until(lambda: stat.read_text().rpartition(") ")[2][0] == "S")
                process.send_signal(signal.SIGINT)
                self.assertIn("KeyboardInterrupt", self.finish(process, -signal.SIGINT).stderr)
                self.assertEqual(objects_of(self.domain), [])

    def test_threads_share_endpoints_while_others_wait_on_them(self):
        out = self.node.publisher("t", ("i4", 100), max_block=None)
        incoming = self.node.subscriber("t", floe.lossless(4))
        numbers = []

        def collect():
            for sample in incoming:
                numbers.append(int(sample.value[99]))

        def send(start):
            for number in range(start, 3000, 3):
                out.publish([number] * 100)

        threads = [threading.Thread(target=collect) for _ in range(3)]
        threads += [threading.Thread(target=send, args=(start,)) for start in range(3)]
        for thread in threads:
            thread.start()
        self.wait_until(lambda: incoming.lost or len(numbers) == 3000)
        incoming.close()
        for thread in threads:
            thread.join(PATIENCE)
            self.assertFalse(thread.is_alive())
        self.assertEqual(sorted(numbers), list(range(3000)))
        with self.fails("shut_down", "closed"):
            incoming.take()

    def test_exit_with_open_handles_and_waiting_threads_is_quiet_and_clean(self):
        self.node.close()
        process = self.start_python(
            """
            import threading
            node = floe.Participant.join("leaver")
            out = node.publisher("t", ("u1", 1000))
            incoming = node.subscriber("t", floe.keep_latest(4))
            out.publish(bytes(1000))
            view, loan = incoming.take().value, out.loan()
            waits = node.wait_set().wait, node.discovery("none").take, incoming.take
            for wait in waits:
                threading.Thread(target=wait, args=(None,), daemon=True).start()
            """
        )
        self.assertEqual(self.finish(process).stderr, "")
        self.assertEqual(objects_of(self.domain), [])

    def test_exit_while_daemon_threads_are_busy_does_not_crash(self):
        for _ in range(8):
            process = self.start_python(
                """
                import threading, numpy
                node = floe.Participant.join("leaver")
                out = node.publisher("t", {"data": ("u1", 50000)})
                incoming = node.subscriber("t", floe.keep_latest(4))
                def send():
                    while True:
                        out.publish({"data": numpy.ones(50000)})
                def read():
                    for sample in incoming:
                        sample.value["data"].sum(), sample.type
                def read_types():
                    sample = node.subscriber("t", floe.keep_latest(1)).take(None)
                    while True:
                        sample.type
                def fail():
                    while True:
                        try:
                            out.publish({"data": 1.5})
                        except floe.FieldError:
                            pass
                for work in send, send, read, read_types, fail:
                    threading.Thread(target=work, daemon=True).start()
                kept = node.subscriber("t", floe.keep_latest(1)).take(None).value
                """
            )
            self.assertEqual(self.finish(process).stderr, "")

    def test_forked_workers_join_afresh_and_leave_their_parent_intact(self):
        process = self.start_python(
            """
            import multiprocessing, threading
            node = floe.Participant.join("parent")
            incoming = node.subscriber("t", floe.lossless(64))
            idle = node.subscriber("idle", floe.keep_latest(1))
            threading.Thread(target=idle.take, args=(None,), daemon=True).start()

            def work(number):
                try:
                    idle.take()
                except floe.Error as error:
                    idle.close()
                    node.close()
                    floe.Participant.join("worker").publisher("t", "i4").publish(number)
                    return str(error.code)

            with multiprocessing.get_context("fork").Pool(3) as pool:
                print(*set(pool.map(work, range(12))))
            print(sum(incoming.take(60).value for _ in range(12)))
            """
        )
        self.assertEqual(self.finish(process).stdout, "forked\n66\n")

    def test_a_worker_that_ends_with_its_participant_open_has_left(self):
        self.node.close()
        process = self.start_python(
            """
            import multiprocessing
            def work():
                global out
                out = floe.Participant.join("worker").publisher("t", "i4")
            multiprocessing.get_context("fork").Process(target=work).start()
            """
        )
        self.assertEqual((self.finish(process).stderr, objects_of(self.domain)), ("", []))

    def test_a_forked_childs_views_are_its_own(self):
        # The view is made in a hook that runs after floe's, as another thread could make it.
        process = self.start(
            sys.executable,
            "-c",
            """if True:
            import os, sys
            os.register_at_fork(before=lambda: globals().update(view=incoming.take().value))
            import floe
            node = floe.Participant.join("parent")
            out = node.publisher("t", bytes)
            incoming = node.subscriber("t", floe.keep_latest(1))
            out.publish(bytes([1]) * 10000)
            loan = out.loan(10000)
            loan.value[:] = 2
            writable = loan.value
            reader, writer = os.pipe()
            if os.fork() == 0:
                os.read(reader, 1)
                writable[:] = 9
                print(set(view.tolist()))
                sys.exit()
            del view, writable
            out.publish(loan)
            sample = incoming.take()
            for _ in range(100):
                out.publish(bytes([3]) * 10000)
                incoming.take()
            os.write(writer, b"x")
            print(os.wait()[1], set(sample.value.tolist()))
            """,
        )
        self.assertEqual(self.finish(process).stdout, "{1}\n0 {2}\n")


if __name__ == "__main__":
    main()
