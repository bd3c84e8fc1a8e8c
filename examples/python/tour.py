"""The rest of the Python package, in one program that talks to itself."""

import asyncio
import ctypes
import sys

import numpy as np

import floe


def publish_values(node: floe.Participant) -> None:
    ego = np.dtype([("time", "i8"), ("speed", "f4"), ("frame", floe.fixed_string(16))], align=True)
    out = node.publisher("ego", type=ego, history=1)
    out.publish({"time": 7, "speed": 13.9, "frame": "base"})

    try:
        out.publish({"time": 7.5})
    except floe.FieldError as error:
        print(error)  # time is int64, and cannot take 7.5; give a whole number from ...

    newest = node.latest("ego").get()
    if newest is not None:
        print(newest.value["frame"])


def fill_loans(node: floe.Participant) -> None:
    class Frame(ctypes.Structure):
        _fields_ = [("number", ctypes.c_int), ("pixels", ctypes.c_uint8 * 3 * 1920 * 1080)]

    frames = node.publisher("camera/rear", type=Frame)
    loan = frames.loan()
    loan.value["number"] = 1
    loan.value["pixels"][:] = 255
    frames.publish(loan)

    scans = node.publisher("scan", type={"frame": str, "ranges": floe.vector(np.float32)})
    loan = scans.loan(4096)
    loan.value["frame"] = "front"
    loan.value.resize("ranges", 360)[:] = 4.5
    scans.publish(loan)
    print(frames.copied_loans + scans.copied_loans, "copies")


async def serve(server: floe.Server) -> None:
    async for request in server:
        server.respond(request, request.value**2)


async def call(node: floe.Participant) -> None:
    server = node.server("square", request=np.int32, response=np.int64)
    serving = asyncio.create_task(serve(server))
    client = node.client("square")
    response = await asyncio.to_thread(client.call, 12, timeout=10)
    print("the square is", response.value)
    server.close()
    await serving


def wait_for_several(node: floe.Participant) -> None:
    doors = node.event_subscriber("door")
    changes = node.discovery("radar/*")
    node.notifier("door").notify(3)

    waits = node.wait_set()
    waits.attach(doors)
    waits.attach(changes)
    if doors in waits.wait(timeout=1.0):
        print(doors.take())


def read_recording(path: str) -> None:
    for entry in floe.Recording(path).read("ego"):
        print(entry.log_time_ns, entry.value["speed"])


def main() -> None:
    with floe.Participant.join("tour") as node:
        publish_values(node)
        fill_loans(node)
        asyncio.run(call(node))
        wait_for_several(node)
    for path in sys.argv[1:]:
        read_recording(path)


if __name__ == "__main__":
    main()
