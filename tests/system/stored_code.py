"""Reads a recording's machine code by docs/format.md alone, with none of wick's code."""
import io
import itertools
import struct
import subprocess
from dataclasses import dataclass

STRINGS, MODULES, LOCATIONS, MACHINE_CODE = 1, 6, 7, 68
HEADER_SIZE = 104


def varint(stream):
    value = 0
    for shift in itertools.count(0, 7):
        byte = stream.read(1)[0]
        value |= (byte & 0x7f) << shift
        if byte < 0x80:
            return value


def sized(stream):
    return stream.read(varint(stream))


def rows_of(payload, count, width):
    stream, columns = io.BytesIO(payload), [[0] * count] * width
    while stream.tell() < len(payload):
        number, is_delta, values = varint(stream), varint(stream), io.BytesIO(sized(stream))
        column = [varint(values) for _ in range(count)]
        if is_delta:
            column = [total % 2 ** 64 for total in
                      itertools.accumulate(value >> 1 ^ -(value & 1) for value in column)]
        columns[number] = column
    return list(zip(*columns))


def blocks_of(path, tables):
    data, offset, headers, frames = path.read_bytes(), 16, [], []
    while offset < len(data):
        table, _, _, rows, stored_size, size, name = struct.unpack_from("<HHIIIII", data, offset)
        offset += HEADER_SIZE + stored_size
        if table in tables:
            headers.append((table, rows, size, name, HEADER_SIZE + stored_size))
            frames.append(data[offset - stored_size:offset])
    plain = io.BytesIO(subprocess.run(["zstd", "-d"], input=b"".join(frames), capture_output=True,
                                      check=True).stdout)
    return [(table, rows, plain.read(size), name, stored)
            for table, rows, size, name, stored in headers]


@dataclass
class Function:
    name: str
    module: str
    is_counted: bool
    ranges: list  # of (address, bytes)
    places: list
    lines: list
    targets: dict
    locations: list  # their addresses
    stored_size: int

    def frames_at(self, address):
        """(function, file, line), innermost first."""
        place = next((place for start, place in reversed(self.lines) if start <= address), 0)
        frames = []
        while place:
            place, *frame = self.places[place - 1]
            frames.append(tuple(frame))
        return frames


def texts_of(payload):
    return payload.decode(errors="replace").split("\0")[:-1]


def read_function(payload, name, modules, addresses, stored_size):
    stream = io.BytesIO(payload)
    module, flags, code = varint(stream), varint(stream), io.BytesIO(sized(stream))
    texts = ["", *texts_of(sized(stream))]
    lists = []
    for width in (2, 4, 2, 2, 1):
        count = varint(stream)
        lists.append(rows_of(sized(stream), count, width))
    ranges, places, lines, targets, locations = lists
    return Function(name, modules[module], bool(flags & 1),
                    [(address, code.read(size)) for address, size in ranges],
                    [(parent, texts[function], texts[file], line)
                     for parent, function, file, line in places],
                    lines, {address: texts[text] for address, text in targets},
                    [addresses[location] for location, in locations], stored_size)


def stored_functions(wick):
    strings, modules, addresses, functions = [""], {}, [0], []
    for table, rows, payload, name, stored_size in blocks_of(
            wick.folder / "profile.wick", (STRINGS, MODULES, LOCATIONS, MACHINE_CODE)):
        if table == STRINGS:
            strings += texts_of(payload)
        elif table == MODULES:
            modules.update((row[0], strings[row[1]]) for row in rows_of(payload, rows, 5))
        elif table == LOCATIONS:
            addresses += [address for _, address in rows_of(payload, rows, 2)]
        else:
            functions.append(read_function(payload, strings[name], modules, addresses, stored_size))
    return functions
