"""Writes pprof profiles without wick's code or its .proto."""


def varint(number):
    number %= 1 << 64
    encoded = bytearray()
    while number >= 0x80:
        encoded.append(number & 0x7f | 0x80)
        number >>= 7
    return bytes([*encoded, number])


def message(*fields):
    """Of pairs of a field's number and its value, which is a number or bytes."""
    return b"".join(varint(field << 3) + varint(value) if isinstance(value, int)
                    else varint(field << 3 | 2) + varint(len(value)) + value
                    for field, value in fields)


class Profile:
    def __init__(self, *types, default=None):
        self.strings, self.fields, self.last_id = {"": 0}, [], 0
        for name, unit in (each.split("/") for each in types):
            self.fields.append((1, message((1, self.string(name)), (2, self.string(unit)))))
        if default:
            self.fields.append((14, self.string(default)))

    def string(self, text):
        return self.strings.setdefault(text, len(self.strings))

    def add(self, field, *fields):
        self.last_id += 1000003  # ids need not be dense
        self.fields.append((field, message((1, self.last_id), *fields)))
        return self.last_id

    def mapping(self, path, start=0, offset=0):
        return self.add(3, (2, start), (3, start + 0x100000), (4, offset), (5, self.string(path)))

    def location(self, *names, mapping=0, address=0, has_symbols=True):
        """`names` are innermost first."""
        functions = [self.add(5, (2, self.string(name)), (3, self.string(name * has_symbols)))
                     for name in names]
        return self.add(4, (2, mapping), (3, address),
                        *((4, message((1, function))) for function in functions))

    def sample(self, stack, *values, **labels):
        """`stack` has names or locations, outermost first."""
        ids = [self.location(frame) if isinstance(frame, str) else frame for frame in stack]
        self.fields.append((2, message(
            *((1, each) for each in reversed(ids)), *((2, value) for value in values),
            *((3, message((1, self.string(key)),
                          (2, self.string(value)) if isinstance(value, str) else (3, value)))
              for key, value in labels.items()))))
        return self

    def __bytes__(self):
        return message(*self.fields, *((6, text.encode()) for text in self.strings))
