"""What a scripted agent sends, as wire/records.h specifies it."""
import io
import struct

HELLO, REPLAY_BEGIN, REPLAY_END, STRING, FRAME, STACK, SAMPLE, DEATHS = range(1, 9)
STATUS, REPLY, GOODBYE, OUT_OF_MEMORY = 11, 12, 13, 15
CENSUS_BEGIN, CENSUS_CLASS, CENSUS_NODE, CENSUS_ROW, CENSUS_LOADERS, CENSUS_PLACE, CENSUS_END = range(19, 26)
SYNC, STOP, CENSUS, CANCEL = 1, 4, 6, 7
STATIC, FIELD = 2, 8


def varint(number):
    return bytes([number & 127 | 128]) + varint(number >> 7) if number > 127 else bytes([number])


def record(kind, *fields):
    """A record from numbers, texts and raw bytes."""
    def encode(field):
        if isinstance(field, str):
            return varint(len(field.encode())) + field.encode()
        return varint(field) if isinstance(field, int) else field
    body = b"".join(map(encode, fields))
    return bytes([kind]) + varint(len(body)) + body


def sample(step=1, stack=0):
    """100 bytes, with the weight 2."""
    return record(SAMPLE, step, 0, 0, stack, 0, 0, 100, 0, struct.pack("<f", 2))


def replay(*samples, last=0):
    return record(REPLAY_BEGIN) + b"".join(samples) + record(REPLAY_END, last, last + 1, 1, 0)


def greeting(agent_id, name="Fake"):
    return record(HELLO, "heapsample", 1, agent_id, 0, 0, name)


def node(parent, kind, text, size=0):
    return record(CENSUS_NODE, parent, kind, text, "", "", 0, 0, size)


def census(command, root="a.Shop.ALL", time_ms=0, places=b""):
    """The root holds all 1,000 bytes in a.Item.buffer, its node 2. With no command, a full heap caused it."""
    return (record(CENSUS_BEGIN, command, int(command == 0), time_ms, 100) + record(CENSUS_CLASS, "byte[]", 0, 1000) +
            node(0, STATIC, root, 1000) + node(1, FIELD, "a.Item.buffer", 1000) + record(CENSUS_ROW, 1, 2, 0, 1000) +
            places + record(CENSUS_END, 0, 1000, 0, 0, 0, 1, 7000, 7000, 9000, 0, 1))


def next_command(agent):
    """The id, the verb and the accepted pause of the next command to an agent."""
    def read_varint(read):
        (byte,) = read(1)
        return byte if byte < 128 else byte - 128 + (read_varint(read) << 7)
    agent.recv(1)
    body = io.BytesIO(agent.recv(read_varint(agent.recv)))
    command, verb, _, _, pause = (read_varint(body.read) for _ in range(5))
    return command, verb, pause


def await_command(agent, wanted):
    """Answers each SYNC, and returns the id and the accepted pause of the command that follows."""
    while True:
        command, verb, pause = next_command(agent)
        if verb == wanted:
            return command, pause
        assert verb == SYNC
        agent.sendall(record(REPLY, command, ""))


GREETING = record(HELLO, "heapsample", 1, 42, 0, 0, "Fake\n")
