"""otf2-print ARCHIVE | check_trace.py PROFILE: regions nest, and the messages pair up and are the profile's."""

import json
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

stacks: dict[int, list[str]] = defaultdict(list)
entered: dict[str, set[int]] = defaultdict(set)
collectives: dict[int, list[str]] = defaultdict(list)
sent: Counter[tuple[str, ...]] = Counter()
received: Counter[tuple[str, ...]] = Counter()
in_collectives = 0
for line in sys.stdin:
    if not (event := re.match(r"(\w+) +(\d+) +\d+ *(.*)", line)):
        continue
    kind, rank, rest = event[1], int(event[2]), event[3]
    if kind == "ENTER":
        stacks[rank].append(rest)
        entered[rest.split('"')[1]].add(rank)
    elif kind == "LEAVE":
        assert stacks[rank].pop() == rest, line
    elif message := re.match(r"(Sender|Receiver): (\d+) .*Communicator: (.*), Tag: (\d+), Length: (\d+)", rest):
        if message[1] == "Sender":
            received[message[2], str(rank), *message.groups()[2:]] += 1
        else:
            sent[str(rank), message[2], *message.groups()[2:]] += 1
    elif collective := re.match(r"Operation: (\w+),.*Received: (\d+)", rest):
        collectives[rank].append(collective[1])
        in_collectives += int(collective[2])

assert not any(stacks.values()), "a region is not left"
assert sent == received, f"unmatched: {sent - received} {received - sent}"
assert all(sequence == collectives[0] for sequence in collectives.values()), "the ranks' collectives differ"
traced = in_collectives + sum(int(key[-1]) * count for key, count in received.items() if key[0] != key[1])
profiled = sum(row[2] for row in json.loads(Path(sys.argv[1]).read_text())["traffic"])
assert traced == profiled, f"the trace has {traced} bytes, and the profile {profiled}"
print("collectives", *sorted(set(collectives[0])))
for name, ranks in sorted(entered.items()):
    print(name, "on", len(ranks))
