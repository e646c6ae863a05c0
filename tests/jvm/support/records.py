"""What a scripted agent sends, as wire/records.h specifies it."""
import struct

HELLO, REPLAY_BEGIN, REPLAY_END, STRING, FRAME, STACK, SAMPLE, DEATHS = range(1, 9)
REPLY, GOODBYE, OUT_OF_MEMORY, CHAIN, WALK = 12, 13, 15, 16, 17


def varint(number):
    return bytes([number & 127 | 128]) + varint(number >> 7) if number > 127 else bytes([number])


def record(kind, *fields):
    """A record of under 128 bytes, from numbers under 128, texts and raw bytes."""
    def encode(field):
        if isinstance(field, str):
            return bytes([len(field)]) + field.encode()
        return bytes([field]) if isinstance(field, int) else field
    body = b"".join(map(encode, fields))
    return bytes([kind, len(body)]) + body


def sample(step=1, stack=0):
    """100 bytes, with the weight 2."""
    return record(SAMPLE, step, 0, 0, stack, 0, 0, 100, 0, struct.pack("<f", 2))


def replay(*samples, last=0):
    return record(REPLAY_BEGIN) + b"".join(samples) + record(REPLAY_END, last, last + 1, 1, 0)


def greeting(agent_id, name="Fake"):
    return record(HELLO, "heapsample", 1, agent_id, 0, 0, name)


GREETING = record(HELLO, "heapsample", 1, 42, 0, 0, "Fake\n")
