"""Stands between Slurm and slurmdbd inside a lab, and appends a few frames of each type to a file."""

import asyncio
import collections
import struct
import sys

DBD, REAL_DBD = 6819, 6829
CONTROLLER, REAL_CONTROLLER = 6827, 6817
REGISTER_CTLD, ACCOUNTING_UPDATE = 1434, 10001
FRAME_BYTES_MAX = 6000

shapes = collections.defaultdict(set)


def keep(frame, output):
    """Keeps frames of different lengths, and one update of each kind."""
    kind = struct.unpack_from(">H", frame, 4)[0]
    shape, most = (frame[10:12], 30) if kind == ACCOUNTING_UPDATE else (len(frame), 3)
    if len(frame) <= FRAME_BYTES_MAX and shape not in shapes[kind] and len(shapes[kind]) < most:
        shapes[kind].add(shape)
        output.write(frame)


async def pass_frames(reader, writer, output):
    try:
        while True:
            length = await reader.readexactly(4)
            frame = length + await reader.readexactly(int.from_bytes(length, "big"))
            keep(frame, output)
            if frame[4:6] == struct.pack(">H", REGISTER_CTLD):  # so that updates come this way too
                frame = frame[:12] + struct.pack(">H", CONTROLLER) + frame[14:]
            writer.write(frame)
    except (asyncio.IncompleteReadError, ConnectionError):
        writer.close()


async def relay(port, real_port, output):
    async def connected(reader, writer):
        try:
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", real_port)
        except ConnectionError:
            return writer.close()
        await asyncio.gather(pass_frames(reader, far_writer, output), pass_frames(far_reader, writer, output))

    await (await asyncio.start_server(connected, "127.0.0.1", port)).serve_forever()


async def main():
    with open(sys.argv[1], "wb", buffering=0) as output:
        await asyncio.gather(relay(DBD, REAL_DBD, output), relay(CONTROLLER, REAL_CONTROLLER, output))


asyncio.run(main())
