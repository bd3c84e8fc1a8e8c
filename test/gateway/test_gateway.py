"""floe-gateway between hosts made of namespaces, as a user runs it."""

import json
import os
import signal

from scene import Gateway, Scene, main, received_bytes, setting, shared_memory, total

MB = 1_000_000


class Forwarding(Scene):
    def carry(self, kind, count):
        publisher, subscriber = self.link("--lossless=t", kind=kind)
        publisher.ask(f"send {count}")
        self.assertEqual(subscriber.runs_up_to(count), [[0, count]])
        counts = {"sent": 0, "received": 0, "repeats": 0, "dropped": {}}
        self.assertEqual(self.sender.stop(), {"t": dict(counts, sent=count)})
        self.assertEqual(self.receiver.stop(), {"t": dict(counts, received=count)})

    def test_64_byte_samples_keep_type_header_and_order(self):
        self.carry("small", 100_000)

    def test_6_mb_samples_arrive_whole(self):
        self.carry("large", 10)

    def test_slices_keep_their_length(self):
        self.carry("slice", 32)

    def test_three_hosts_see_each_sample_once(self):
        everyone = [self.a, self.b, self.lan.add_host()]
        gateways = [self.gateway(host, "--topic=*", "--lossless=*") for host in everyone]
        subscribers = [self.subscriber(host) for host in everyone]
        publishers = [self.publisher(host, sender=n) for n, host in enumerate(everyone)]
        for subscriber in subscribers:
            subscriber.wait_for("publishers", 3)
        # More than a window, so that each gateway waits for the others while they wait for it.
        count = 60_000
        for publisher in publishers:
            publisher.tell(f"send {count}")
        for gateway in gateways:
            gateway.wait_for("t", "sent", 2 * count)
        for gateway in gateways:
            expected = {"sent": 2 * count, "received": 2 * count, "repeats": 0, "dropped": {}}
            self.assertEqual(gateway.stop(), {"t": expected})
        for subscriber in subscribers:
            self.assertEqual([subscriber.runs(n) for n in range(3)], [[[0, count]]] * 3)

    def test_only_topics_that_both_sides_name_cross(self):
        sender = self.gateway(self.a, "--send=open/*", "--send=unwanted", "--receive=back",
                              "--send=ros2*")
        self.gateway(self.b, "--receive=open/*", "--receive=private", "--send=back",
                     "--receive=ros2*")
        routes = [(self.a, self.b, name)
                  for name in ("private", "unwanted", "ros2:lease:/t", "open/x")]
        routes += [(self.b, self.a, name) for name in ("open/y", "back")]
        ends = {}
        for source, target, name in routes:
            publisher = self.publisher(source, name, history=1)
            publisher.ask("send 1")
            ends[name] = publisher, self.subscriber(target, name, history=1)
        for name in ("open/x", "back"):
            self.assertEqual(ends.pop(name)[1].runs_up_to(1), [[0, 1]])
        for publisher, subscriber in ends.values():
            self.assertEqual(publisher.ask()["subscribers"], 0)
            self.assertEqual((subscriber.ask()["publishers"], subscriber.runs()), (0, []))
        self.assertEqual(set(sender.stop()), {"open/x", "back"})

    def test_peers_meet_without_multicast(self):
        for host in (self.a, self.b):
            host.run("ip link set eth0 multicast off")
        publisher, subscriber = self.link(f"--peer={self.a.address}", f"--peer={self.b.address}")
        publisher.ask("send 3")
        self.assertEqual(subscriber.runs_up_to(3), [[0, 3]])

    def test_a_stand_in_follows_its_publisher(self):
        first, subscriber = self.link("--lossless=t")
        second = self.publisher(self.a, sender=2)
        subscriber.wait_for("publishers", 2)
        second.ask("withdraw")
        subscriber.wait_for("publishers", 1)
        second.ask("offer")
        subscriber.wait_for("publishers", 2)
        first.tell("send 5000")
        first.close()
        subscriber.wait_for("publishers", 1)
        self.assertEqual(subscriber.runs(), [[0, 5000]])
        second.kill()
        subscriber.wait_for("publishers", 0)
        # With the stand-ins gone, the topic is free for another type.
        subscriber.close()
        self.publisher(self.b, kind="other")

    def test_the_first_samples_of_a_publisher_that_came_and_went_cross(self):
        self.link("--topic=new")
        subscriber = self.subscriber(self.b, "new")
        self.sender.process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self.sender.process.pid, os.WSTOPPED)
        brief = self.publisher(self.a, "new")
        brief.ask("send 5")
        brief.close()
        self.sender.process.send_signal(signal.SIGCONT)
        self.assertEqual(subscriber.runs_up_to(5), [[0, 5]])

    def test_a_publisher_that_never_blocks_is_forwarded_with_a_warning(self):
        _, subscriber = self.link("--lossless=t")
        publisher = self.publisher(self.a, history=3, sender=2, flags=["never_block"])
        publisher.ask("send 3")
        self.assertIn("despite --lossless", self.sender.next_event("warning")["message"])
        self.assertEqual(subscriber.runs_up_to(3, sender=2), [[0, 3]])


class History(Scene):
    def test_late_gateways_and_subscribers_get_it_once(self):
        publisher = self.publisher(self.a, history=5)
        publisher.ask("send 20")
        early = self.subscriber(self.b, history=5)
        self.gateway(self.a, "--send=t")
        self.gateway(self.b, "--receive=t")
        self.assertEqual(early.runs_up_to(20), [[15, 20]])

        third = self.lan.add_host()
        self.gateway(third, "--receive=t")
        self.assertEqual(self.subscriber(third, history=5).runs_up_to(20), [[15, 20]])
        late = self.subscriber(self.b, history=3)
        publisher.ask("send 1")
        self.assertEqual(late.runs_up_to(21), [[17, 21]])
        self.assertEqual(early.runs_up_to(21), [[15, 21]])

    def test_it_may_be_larger_than_the_window(self):
        self.publisher(self.a, kind="large", history=5).ask("send 6")
        subscriber = self.subscriber(self.b, kind="large", history=5)
        self.gateway(self.a, "--send=t")
        self.gateway(self.b, "--receive=t")
        self.assertEqual(subscriber.runs_up_to(6), [[1, 6]])

    def test_a_restarted_sender_fills_the_gap_and_repeats_nothing(self):
        publisher, subscriber = self.link(history=5)
        publisher.ask("send 10")
        subscriber.runs_up_to(10)
        self.sender.kill()
        publisher.ask("send 2")
        self.sender = self.gateway(self.a, "--send=t")
        self.assertEqual(subscriber.runs_up_to(12), [[0, 12]])

        self.sender.stop()
        subscriber.wait_for("publishers", 0)
        publisher.ask("send 8")
        self.gateway(self.a, "--send=t")
        self.assertEqual(subscriber.runs_up_to(20), [[0, 12], [15, 20]])
        self.assertEqual(self.subscriber(self.b, history=5).runs(), [[15, 20]])
        counts = self.receiver.stop()["t"]
        self.assertEqual((counts["repeats"], counts["dropped"]), (3, {"missed": 3}))

    def test_restarting_both_repeats_nothing(self):
        publisher, subscriber = self.link(history=5)
        publisher.ask("send 10")
        self.sender.wait_for("t", "sent", 10)
        self.sender.kill()
        self.receiver.kill()
        publisher.ask("send 1")
        self.gateway(self.a, "--send=t")
        self.gateway(self.b, "--receive=t")
        self.assertEqual(subscriber.runs_up_to(11), [[0, 11]])

    def test_a_restarted_receiver_serves_new_subscribers(self):
        publisher, subscriber = self.link(history=5)
        publisher.ask("send 10")
        self.sender.wait_for("t", "sent", 10)
        self.receiver.kill()
        newcomer = self.subscriber(self.b, history=5)
        subscriber.close()
        self.gateway(self.b, "--receive=t")
        self.assertEqual(newcomer.runs_up_to(10), [[5, 10]])
        self.assertEqual(self.subscriber(self.b, history=5).runs(), [[5, 10]])

    def test_each_new_life_of_the_receiving_domain_gets_it(self):
        publisher, subscriber = self.link(history=5)
        publisher.ask("send 10")
        self.sender.wait_for("t", "sent", 10)
        # Ids start at a random number, so some of these lives have lower ones than the last.
        for _ in range(5):
            self.receiver.stop()
            subscriber.close()
            subscriber = self.subscriber(self.b, history=5)
            self.receiver = self.gateway(self.b, "--receive=t")
            self.assertEqual(subscriber.runs_up_to(10), [[5, 10]])

    def test_replay_prefers_history_to_uniqueness(self):
        publisher, subscriber = self.link(history=1)
        publisher.ask("send 1")
        self.sender.wait_for("t", "sent", 1)
        self.receiver.kill()
        self.gateway(self.b, "--receive=t", "--replay=t")
        self.assertEqual(self.subscriber(self.b, history=1).runs_up_to(1), [[0, 1]])
        self.assertEqual(subscriber.runs(), [[0, 1], [0, 1]])


class Trouble(Scene):
    def assert_small_heap(self, *gateways):
        if setting("SANITIZE") in ("", "none"):  # A sanitizer keeps what was freed.
            for gateway in gateways:
                self.assertLess(gateway.heap(), 50 * MB)

    def assert_accounted_for(self, runs, sent):
        self.assert_rising(runs)
        self.sender.wait_for("t", "sent", total(runs))
        self.assertLess(total(runs), sent)
        self.assertEqual(self.sender.stop()["t"]["dropped"], {"skipped": sent - total(runs)})
        self.assertEqual(self.receiver.stop()["t"]["dropped"], {"missed": sent - total(runs)})

    def cut_link(self, kind, count):
        publisher, subscriber = self.link("--peer-timeout=600", kind=kind)
        publisher.ask("send 1")
        self.sender.wait_for("t", "sent", 1)
        self.b.unplug()
        for _ in range(count // 8):
            self.assertEqual(publisher.ask("try 8")["failure"], "")
            self.sender.summary()  # So that the gateway has had its turn.
        self.assert_small_heap(self.sender)
        self.assertLess(shared_memory(self.a), 100 * MB)
        self.b.plug()
        self.assert_accounted_for(subscriber.runs_up_to(count + 1), count + 1)

    def test_a_cut_link_drops_6_mb_samples_in_bounded_memory(self):
        self.cut_link("large", 160)

    def test_a_cut_link_drops_slices_in_bounded_memory(self):
        self.cut_link("slice", 800)

    def test_a_slow_link_holds_no_publisher_back(self):
        self.a.run("tc qdisc add dev eth0 root tbf rate 40mbit burst 32k latency 50ms")
        publisher, subscriber = self.link()
        publisher.ask("send 1")
        subscriber.runs_up_to(1)
        self.assertEqual(publisher.ask("try 300000")["failure"], "")
        self.assert_accounted_for(subscriber.runs_up_to(300_001), 300_001)

    def test_lossless_waits_out_a_cut_and_leaves_the_pool_to_others(self):
        self.configure_pools((128, 64))
        publisher, subscriber = self.link("--topic=t?", "--lossless=t*", "--peer-timeout=600")
        others = [self.publisher(self.a, f"t{n}") for n in range(3)]
        for other in others:
            other.wait_for("subscribers", 1)
        self.a.run("ip link set eth0 down")
        for held in [publisher, *others]:
            held.tell("try 1000000")
        for held in [publisher, *others]:
            self.assertEqual(held.read()["failure"], "timed_out")
        local = self.publisher(self.a, "local", history=16)
        self.assertEqual(local.ask("try 100")["failure"], "")
        self.assert_small_heap(self.sender)
        self.a.run("ip link set eth0 up")
        sent = publisher.ask("send 1000")["sent"]
        self.assertEqual(subscriber.runs_up_to(sent), [[0, sent]])

    def test_a_host_that_is_cut_off_for_long_is_given_up_and_found_again(self):
        publisher, subscriber = self.link("--lossless=t", "--peer-timeout=2", history=4)
        third = self.lan.add_host()
        self.gateway(third, "--receive=t")
        bystander = self.subscriber(third)
        bystander.wait_for("publishers", 1)
        publisher.ask("send 10")
        self.sender.wait_for("t", "sent", 20)
        self.b.unplug()
        publisher.ask("send 10")
        self.assertEqual(bystander.runs_up_to(20), [[0, 20]])
        self.assertEqual(self.sender.next_event("lost")["subject"], self.b.address)
        subscriber.wait_for("publishers", 0)
        publisher.wait_for("subscribers", 1)
        self.b.plug()
        self.assertEqual(subscriber.runs_up_to(20), [[0, 10], [16, 20]])
        self.assertEqual(self.sender.stop()["t"]["dropped"], {"unconfirmed": 10})
        self.assertEqual(self.receiver.stop()["t"]["dropped"], {"missed": 6})

    def test_a_stalled_remote_subscriber_bounds_both_gateways(self):
        publisher, subscriber = self.link("--lossless=t", kind="large")
        subscriber.ask("pause")
        self.wait_until(lambda: publisher.ask("try 100")["failure"] == "timed_out")
        self.sender.wait_for("t", "sent", 2)
        self.assertLess(publisher.ask("try 100")["sent"], 10)
        self.assert_small_heap(self.sender, self.receiver)
        subscriber.ask("resume")
        sent = publisher.ask("send 2")["sent"]
        self.assertEqual(subscriber.runs_up_to(sent), [[0, sent]])

    def kill_receiver(self, kind):
        publisher, subscriber = self.link("--lossless=t", "--peer-timeout=600", kind=kind)
        publisher.tell("stream")
        kills = 2
        for _ in range(kills):
            self.wait_until(lambda: self.receiver.summary().get("t", {}).get("received", 0) >= 2)
            self.receiver.kill()
            self.receiver = self.gateway(self.b, "--receive=t")
        publisher.end_stream()
        sent = publisher.ask("send 1")["sent"]
        runs = subscriber.runs_up_to(sent)
        self.assert_rising(runs)
        # A kill may cost the one sample that was being published.
        self.assertGreaterEqual(total(runs), sent - kills)
        self.assert_small_heap(self.sender, self.receiver)
        counts = self.sender.stop()["t"]
        self.assertEqual((counts["sent"], counts["dropped"]), (sent, {}))

    def test_a_killed_receiver_resumes_64_byte_samples(self):
        self.kill_receiver("small")

    def test_a_killed_receiver_resumes_6_mb_samples(self):
        self.kill_receiver("large")

    def test_local_traffic_outlives_a_killed_sender(self):
        publisher, subscriber = self.link("--lossless=t", "--peer-timeout=600", kind="large")
        local = self.subscriber(self.a, kind="large")
        publisher.tell("stream")
        subscriber.runs_up_to(3)
        self.sender.kill()
        publisher.end_stream()
        sent = publisher.ask("send 5")["sent"]
        self.assertEqual(local.runs_up_to(sent), [[0, sent]])
        self.gateway(self.a, "--send=t", "--lossless=t")
        publisher.wait_for("subscribers", 2)
        sent = publisher.ask("send 2")["sent"]
        runs = subscriber.runs_up_to(sent)
        self.assert_rising(runs)
        self.assertEqual(self.receiver.stop()["t"]["dropped"], {"missed": sent - total(runs)})

    def test_a_stopped_gateway_holds_no_publisher_back(self):
        self.configure_pools((128, 64))
        publisher, subscriber = self.link("--peer-timeout=600")
        publisher.ask("send 1")
        subscriber.runs_up_to(1)
        self.sender.process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self.sender.process.pid, os.WSTOPPED)
        self.assertEqual(publisher.ask("try 5000")["failure"], "")
        self.sender.process.send_signal(signal.SIGCONT)
        self.assert_accounted_for(subscriber.runs_up_to(5001), 5001)


class Lossless(Scene):
    """What the other host cannot take yet makes the publisher wait."""

    def send_once(self, sender):
        publisher = self.publisher(self.a, sender=sender)
        publisher.wait_for("subscribers", 1)
        publisher.ask("send 1")
        publisher.close()

    def test_short_lived_publishers_lose_nothing_to_a_paused_subscriber(self):
        path = self.scratch() / "floe.toml"
        path.write_text("[general]\nversion = 1\n[limits]\npublishers_per_topic = 32\n")
        self.env["FLOE_CONFIG"] = str(path)
        publisher, subscriber = self.link("--lossless=t")
        publisher.close()
        subscriber.ask("pause")
        senders = range(2, 50)
        for sender in senders:
            self.send_once(sender)
        self.assertIn("closed publishers", self.receiver.next_event("refused")["message"])
        subscriber.ask("resume")
        for sender in senders:
            self.assertEqual(subscriber.runs_up_to(1, sender), [[0, 1]])
        self.assertEqual(self.receiver.stop()["t"]["dropped"], {})

    def test_a_refused_type_waits_until_the_local_one_has_gone(self):
        local = self.publisher(self.b, kind="other")
        self.gateway(self.a, "--send=t", "--lossless=t")
        receiver = self.gateway(self.b, "--receive=t")
        publisher = self.publisher(self.a, history=5)
        publisher.wait_for("subscribers", 1)
        self.assertEqual(publisher.ask("try 1000000")["failure"], "timed_out")
        local.close()
        sent = publisher.ask("send 1")["sent"]
        receiver.wait_for("t", "received", sent)
        self.assertEqual(receiver.stop()["t"]["dropped"], {})

    def test_a_sample_that_fits_no_pool_there_holds_its_publisher_back(self):
        self.gateway(self.a, "--send=t", "--lossless=t")
        publisher = self.publisher(self.a, kind="slice")
        self.configure_pools((128, 16))
        receiver = self.gateway(self.b, "--receive=t")
        publisher.wait_for("subscribers", 1)
        self.assertEqual(publisher.ask("try 1000000")["failure"], "timed_out")
        self.assertIn("largest chunks", receiver.next_event("refused")["message"])
        self.assertEqual(receiver.summary()["t"], {"sent": 0, "received": 2, "repeats": 0, "dropped": {}})

    def test_an_ended_publisher_of_a_refused_type_does_not_block_its_successor(self):
        sender = self.gateway(self.a, "--send=t", "--lossless=t")
        receiver = self.gateway(self.b, "--receive=t", "--peer-timeout=3")
        subscriber = self.subscriber(self.b)
        refused = 0
        for count in (1, 1, 1000000):
            wrong = self.publisher(self.a, kind="other")
            wrong.wait_for("subscribers", 1)
            refused += wrong.ask(f"try {count}")["sent"]
            wrong.close()
        right = self.publisher(self.a, sender=2)
        right.ask("send 5")
        for _ in range(2):
            sender.summary()  # A whole round of its loop, in which it sees that publisher.
        right.close()
        self.assertEqual(subscriber.runs_up_to(5, sender=2), [[0, 5]])
        self.assertEqual(receiver.stop()["t"]["dropped"], {"wrong_type": refused})

    def test_an_ended_publishers_oversized_slice_does_not_block_the_others(self):
        self.gateway(self.a, "--send=t", "--lossless=t")
        ended, other = (self.publisher(self.a, kind="slice", sender=n) for n in (1, 2))
        self.configure_pools((200_000, 16))
        subscriber = self.subscriber(self.b, kind="slice")
        receiver = self.gateway(self.b, "--receive=t", "--peer-timeout=3")
        subscriber.wait_for("publishers", 2)
        ended.ask("send 7")
        receiver.next_event("refused")
        other.ask("send 2")
        other.close()
        ended.close()
        self.assertEqual(subscriber.runs_up_to(2, sender=2), [[0, 2]])
        self.assertEqual(subscriber.runs(), [[0, 6]])
        counts = receiver.stop()["t"]
        self.assertEqual((counts["repeats"], counts["dropped"]), (0, {"too_large": 1}))

    def test_histories_leave_a_chunk_to_loan(self):
        self.gateway(self.a, "--send=t", "--lossless=t")
        publishers = [self.publisher(self.a, history=8, sender=n) for n in (1, 2)]
        self.configure_pools((128, 16))
        self.gateway(self.b, "--receive=t")
        subscriber = self.subscriber(self.b)
        subscriber.wait_for("publishers", 2)
        for sender, publisher in enumerate(publishers, 1):
            publisher.ask("send 20")
            self.assertEqual(subscriber.runs_up_to(20, sender), [[0, 20]])

    def test_a_lasting_lack_of_chunks_is_logged(self):
        self.configure_pools((128, 16))
        publisher, subscriber = self.link("--lossless=t")
        subscriber.ask("pause")
        publisher.ask("send 17")
        self.assertIn("chunks", self.receiver.next_event("refused")["message"])
        subscriber.ask("resume")
        self.assertEqual(subscriber.runs_up_to(17), [[0, 17]])

    def test_a_passing_publisher_that_never_blocks_costs_the_others_nothing(self):
        publisher, subscriber = self.link("--lossless=t")
        publisher.tell("stream")
        for _ in range(5):
            self.sender.process.send_signal(signal.SIGSTOP)
            os.waitid(os.P_PID, self.sender.process.pid, os.WSTOPPED)
            self.publisher(self.a, sender=2, flags=["never_block"]).close()
            self.sender.process.send_signal(signal.SIGCONT)
            self.assertIn("is not forwarded", self.sender.next_event("warning")["message"])
        publisher.end_stream()
        sent = publisher.ask("send 1")["sent"]
        self.assertEqual(subscriber.runs_up_to(sent), [[0, sent]])
        lasting = self.publisher(self.a, history=3, sender=3, flags=["never_block"])
        lasting.ask("send 3")
        self.assertEqual(subscriber.runs_up_to(3, sender=3), [[0, 3]])

    def test_a_topic_that_returns_with_larger_samples_keeps_to_its_share_of_the_pool(self):
        self.configure_pools((128, 8192), (6_100_000, 16))
        small, subscriber = self.link("--lossless=t", "--peer-timeout=600")
        small.ask("send 1")
        subscriber.runs_up_to(1)
        small.close()
        subscriber.wait_for("publishers", 0)
        subscriber.close()
        subscriber = self.subscriber(self.b, kind="large")
        subscriber.ask("pause")
        large = self.publisher(self.a, kind="large", sender=2)
        subscriber.wait_for("publishers", 1)
        self.assertEqual(large.ask("try 100")["failure"], "timed_out")
        subscriber.ask("resume")
        sent = large.ask("send 1")["sent"]
        self.assertEqual(subscriber.runs_up_to(sent, sender=2), [[0, sent]])
        counts = self.receiver.stop()["t"]
        self.assertEqual((counts["repeats"], counts["dropped"]), (0, {}))

    def test_a_topic_between_publishers_stays_subscribed_among_many_others(self):
        sender = self.gateway(self.a, "--send=*", "--lossless=*")
        self.gateway(self.b, "--receive=*")
        subscriber = self.subscriber(self.b)
        self.publisher(self.a, "other").ask("crowd 260")
        self.send_once(1)
        subscriber.runs_up_to(1)
        subscriber.wait_for("publishers", 0)
        sender.wait_for("t", "sent", 1)
        sender.summary()  # By then it has had its chance to close the topic.
        sender.process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, sender.process.pid, os.WSTOPPED)
        report = self.publisher(self.a, sender=2).ask("send 1")
        sender.process.send_signal(signal.SIGCONT)
        self.assertEqual(report["subscribers"], 1)
        self.assertEqual(subscriber.runs_up_to(1, sender=2), [[0, 1]])

    def test_more_publishers_than_the_topic_there_admits_all_get_through(self):
        self.gateway(self.a, "--send=t", "--lossless=t")
        publishers = [self.publisher(self.a, sender=sender) for sender in (1, 2, 3)]
        path = self.scratch() / "floe.toml"
        path.write_text("[general]\nversion = 1\n[limits]\npublishers_per_topic = 2\n")
        self.env["FLOE_CONFIG"] = str(path)
        subscriber = self.subscriber(self.b)
        self.gateway(self.b, "--receive=t")
        for publisher in publishers * 2:
            publisher.wait_for("subscribers", 1)
            publisher.ask("send 2")
        for sender in 1, 2, 3:
            self.assertEqual(subscriber.runs_up_to(4, sender), [[0, 4]])

    def test_a_receiver_that_starts_afresh_gets_the_history_and_all_that_waited(self):
        publisher, old = self.link("--lossless=t", "--peer-timeout=600", history=8)
        publisher.ask("send 10")
        self.sender.wait_for("t", "sent", 10)
        self.receiver.kill()
        old.close()
        subscriber = self.subscriber(self.b)
        publisher.ask("send 3")
        self.receiver = self.gateway(self.b, "--receive=t")
        self.assertEqual(subscriber.runs_up_to(13), [[5, 13]])

        self.sender.wait_for("t", "sent", 18)
        self.receiver.kill()
        subscriber.close()
        subscriber = self.subscriber(self.b)
        publisher.ask("send 20")
        self.gateway(self.b, "--receive=t")
        self.assertEqual(subscriber.runs_up_to(33), [[13, 33]])
        self.assertEqual(self.sender.stop()["t"]["dropped"], {})


class Refusals(Scene):
    def refuse_type(self, start_local):
        local = start_local(self.b, kind="other")
        self.gateway(self.a, "--send=t")
        receiver = self.gateway(self.b, "--receive=t")
        self.publisher(self.a, history=3).ask("send 3")
        message = receiver.next_event("refused")["message"]
        self.assertIn("cargo::Small", message)
        self.assertIn("cargo::Other", message)
        receiver.wait_for("t", "dropped", {"wrong_type": 3})
        return local

    def test_a_local_subscriber_keeps_another_type_out(self):
        local = self.refuse_type(self.subscriber)
        own = self.publisher(self.b, kind="other", sender=2)
        own.ask("send 1")
        self.assertEqual((local.runs_up_to(1, sender=2), local.runs()), ([[0, 1]], []))

    def test_a_local_publisher_keeps_another_type_out_until_it_goes(self):
        self.refuse_type(self.publisher).close()
        self.assertEqual(self.subscriber(self.b, history=3).runs_up_to(3), [[0, 3]])

    def test_samples_without_a_chunk_are_counted(self):
        self.gateway(self.a, "--send=t")
        publisher = self.publisher(self.a, kind="slice", history=8)
        publisher.ask("send 8")
        self.configure_pools((128, 16), (200_000, 1))
        subscriber = self.subscriber(self.b, kind="slice", history=8)
        receiver = self.gateway(self.b, "--receive=t")
        receiver.wait_for("t", "dropped", {"too_large": 2, "no_chunk": 2})
        self.assertEqual(subscriber.runs(), [[0, 3], [5, 6]])

    def test_faulty_frames_are_counted_and_never_published(self):
        subscriber = self.subscriber(self.b, "in")
        receiver = self.gateway(self.b, "--receive=in*")
        self.start(*self.a.command(setting("FAULTY_PEER")))
        self.assertEqual(subscriber.runs_up_to(2, sender=9), [[0, 2]])
        topics = receiver.stop()
        self.assertEqual((topics["in"]["received"], topics["in"]["repeats"]), (2, 1))
        expected = {
            "": {"unasked": 1, "malformed": 1},
            "in": {"wrong_size": 2, "wrong_type": 4, "malformed": 9},
            "in/misaligned": {"malformed": 1},
            "in/garbled": {"malformed": 1},
            "in/huge": {"too_large": 1},
        }
        self.assertEqual({name: topic["dropped"] for name, topic in topics.items()}, expected)
        refusal = next(one for one in receiver.events if one.get("subject") == "veteran")
        self.assertIn("it is older, and speaks protocol 1", json.dumps(refusal))

    def test_names_from_the_network_stay_text(self):
        subscriber = self.subscriber(self.b, "in")
        receiver = self.start(*self.b.command(setting("GATEWAY"), "-i", "eth0", "-r", "in*"))
        self.start(*self.a.command(setting("FAULTY_PEER")))
        subscriber.runs_up_to(2, sender=9)
        receiver.terminate()
        result = self.finish(receiver)
        self.assertNotIn("\x1b", result.stdout + result.stderr)
        self.assertIn(r"secret\x1b[2J\xff", result.stderr)
        self.assertIn("in: dropped 2 (wrong_size): a payload of 63 bytes", result.stderr)
        self.assertIn("in: sent 0, received 2, repeats 1, dropped 15 (9 malformed, ", result.stdout)


class Types(Scene):
    def typed(self, host, *words):
        process = self.start(*host.command(setting("TYPED"), *words))
        self.read_until(process, "ready")
        return process

    def inspect(self, host, *words):
        return self.run_program(*host.command(setting("SHM_INSPECT"), *words)).stdout

    def sample(self, host, topic):
        return json.loads(self.inspect(host, "echo", topic, "--history=1", "-n1", "-b0", "--json"))

    def test_content_and_descriptions_cross_and_old_bytes_do_not(self):
        self.typed(self.a)
        self.gateway(self.a, "--send=*")
        self.gateway(self.b, "--receive=*")
        for topic in "ego", "scene", "points":
            here, there = self.sample(self.a, topic), self.sample(self.b, topic)
            for key in "value", "header_value", "size":
                self.assertEqual(here[key], there[key])
            self.assertIn(0xEE, bytes.fromhex(here["hex"]))
            self.assertNotIn(0xEE, bytes.fromhex(there["hex"] + (there["header"] or "")))

    def test_an_empty_optional_crosses_without_its_old_value(self):
        self.typed(self.a)
        self.gateway(self.a, "--send=maybes")
        self.gateway(self.b, "--receive=maybes")
        self.assertNotEqual(self.sample(self.a, "maybes")["value"][1]["value"], 0)
        expected = [{"value": 7, "has_value": True}, {"value": 0, "has_value": False}]
        self.assertEqual(self.sample(self.b, "maybes")["value"], expected)

    def test_a_subscriber_with_other_fields_refuses_the_other_host(self):
        self.typed(self.b, "swapped")
        receiver = self.gateway(self.b, "--receive=ego")
        self.typed(self.a)
        self.gateway(self.a, "--send=ego")
        refusal = json.dumps(receiver.next_event("refused"))
        self.assertIn("is speed at the publisher and steer here", refusal)
        receiver.wait_for("ego", "dropped", {"wrong_type": 1})

    def encoded(self, host, role, encoding, variants=1, schema=0):
        """Endpoints of bytes on "t". Each publisher has a schema of its own, and sends once."""
        return self.typed(host, role, encoding, str(variants), str(schema))

    def encodings(self, host):
        topics = json.loads(self.inspect(host, "topics", "--json"))["topics"]
        types = [one["type_detail"] for topic in topics for one in topic["publishers"]]
        return [one["encoding"] and one["encoding"]["name"] for one in types]

    def test_each_stand_in_has_its_own_publishers_type_even_the_largest(self):
        self.gateway(self.a, "--send=t")
        self.gateway(self.b, "--receive=t")
        self.encoded(self.a, "idle", "")
        self.encoded(self.a, "idle", "cdr", schema=131_072)
        self.wait_until(lambda: self.encodings(self.b) == [None, "cdr"])

    def test_more_types_than_a_flow_remembers_all_cross(self):
        self.gateway(self.a, "--send=t", "--lossless=t")
        receiver = self.gateway(self.b, "--receive=t")
        self.encoded(self.a, "send", "cdr", variants=30, schema=100_000)
        receiver.wait_for("t", "received", 30)

    def test_many_refused_types_that_have_ended_do_not_block_a_good_one(self):
        self.encoded(self.b, "expect", "good")
        self.gateway(self.a, "--send=t", "--lossless=t", "--peer-timeout=2")
        receiver = self.gateway(self.b, "--receive=t", "--peer-timeout=2")
        self.finish(self.encoded(self.a, "send", "bad", variants=12))
        self.encoded(self.a, "send", "good")
        receiver.wait_for("t", "received", 1)

    def test_a_refusal_ends_with_a_withdrawn_publisher_that_nobody_sees_leave(self):
        local = self.publisher(self.b, kind="other")
        local.ask("withdraw")
        self.gateway(self.a, "--send=t", "--lossless=t")
        receiver = self.gateway(self.b, "--receive=t")
        publisher = self.publisher(self.a)
        publisher.wait_for("subscribers", 1)
        publisher.ask("send 3")
        receiver.next_event("refused")
        local.close()
        receiver.wait_for("t", "received", 3)

    def test_a_schema_crosses_once_and_again_for_a_new_receiver(self):
        self.typed(self.a)
        self.gateway(self.a, "--send=plan", "--lossless=plan")
        for _ in range(2):
            receiver = self.gateway(self.b, "--receive=plan", "--replay=plan")
            self.sample(self.b, "plan")
            self.assertEqual(self.inspect(self.b, "type", "plan", "--as=schema"), "\x1b" * 100_000)
            before = received_bytes(self.b)
            self.inspect(self.a, "pub", "plan", "x", "-n100", "-r200")
            self.wait_until(lambda: receiver.summary()["plan"]["received"] >= 101)
            self.assertLess(received_bytes(self.b) - before, MB)
            receiver.kill()


class Usage(Scene):
    def complaint(self, *options, status):
        result = self.run_program(*self.a.command(setting("GATEWAY"), *options), status=status)
        self.assertEqual(result.stdout, "")
        return result.stderr

    def test_wrong_usage_names_the_fix(self):
        for options, text in [
            ([], "give --send, --receive or --topic"),
            (["--lossless=t"], "give --send"),
            (["--send", ""], "from 1 to 512 bytes"),
            (["--send", "a", "b"], "not expected"),
            (["-t", "t", "--peer-timeout=nan"], "from 1 to 3600"),
            (["-t", "t", "--dds-domain=233"], "--dds-domain"),
            (["-t", "t", '--interface=a"/>'], "only letters"),
        ]:
            with self.subTest(options):
                self.assertIn(text, self.complaint(*options, status=2))

    def test_what_cannot_start_says_why(self):
        notes = self.scratch() / "notes"
        notes.write_text("not a state file")
        for option, text in [
            ("--interface=absent0", "check --interface"),
            ("--segment=absent", "no segment 'absent'"),
            ("--domain=a/b", "a/b"),
            (f"--state={notes}", "holds something else"),
        ]:
            with self.subTest(option):
                self.assertIn(text, self.complaint("-t", "t", option, status=1))
        self.assertEqual(notes.read_text(), "not a state file")

    def test_a_second_gateway_is_refused_and_only_the_state_file_stays(self):
        first = self.gateway(self.a, "--topic=t")
        self.assertIn("another floe-gateway", self.complaint("-t", "u", status=1))
        first.stop()
        self.assertEqual(self.a.run("ls /dev/shm").split(), [f"floe-gateway.{self.domain}.0"])

    def test_no_file_or_socket_takes_the_place_of_a_closed_stream(self):
        closing = "sh", "-c", 'exec "$@" <&- 2>&-', "sh"
        options = "--json", "--interface=eth0", "--topic=t"
        gateway = Gateway(self, self.a, *closing, setting("GATEWAY"), *options)
        for stream in 0, 2:
            self.assertEqual(os.readlink(f"/proc/{gateway.process.pid}/fd/{stream}"), "/dev/null")
        gateway.stop()

    def test_the_cyclone_configuration_of_the_user_applies(self):
        trace = self.scratch() / "trace"
        self.env["CYCLONEDDS_URI"] = (
            f"<Tracing><Verbosity>config</Verbosity><OutputFile>{trace}</OutputFile></Tracing>,"
            "<Discovery><SPDPInterval>3s</SPDPInterval></Discovery>"
        )
        self.gateway(self.a, "--topic=t", "--peer-timeout=7").stop()
        self.assertIn("SPDPInterval/#text: 3 s", trace.read_text())
        self.assertIn("LeaseDuration/#text: 7 s", trace.read_text())


if __name__ == "__main__":
    main()
