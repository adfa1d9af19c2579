"""Reading choices from a fuzzer's bytes, so that a small change to them is a small change to the input."""

import io

from google.protobuf.descriptor import FieldDescriptor as Field

NUMBERS = (0, 1, 2, 3, 10, 2000, -1, 2**31 - 1, -(2**31), 2**32 - 1, 2**63 - 1, 2**64 - 1)
FRACTIONS = (0.0, 0.5, -1.5, 1e30)
WORDS = ("", "a", "b", " ", "\n", "\r\n", "\0", "é", "\U0001f600", "\u2028", '"', "\\", "/", "..", "1", "-1", "[", "{")
RANGES = {
    Field.CPPTYPE_INT32: range(-(2**31), 2**31),
    Field.CPPTYPE_UINT32: range(2**32),
    Field.CPPTYPE_INT64: range(-(2**63), 2**63),
    Field.CPPTYPE_UINT64: range(2**64),
}


class Dice:
    """Once the bytes run out, every choice is the first."""

    def __init__(self, data):
        self._data = io.BytesIO(data)

    def below(self, bound):
        return int.from_bytes(self._data.read(1 if bound <= 256 else 4), "little") % bound

    def one_in(self, count):
        return self.below(count) == count - 1

    def pick(self, choices):
        return list(choices)[self.below(len(choices))]

    def times(self, most):
        return range(self.below(most + 1))

    def bytes(self, most=16):
        return self._data.read(self.below(most + 1))

    def text(self, words=WORDS, most=3):
        pieces = (
            self.bytes().decode(errors="replace") if self.one_in(8) else self.pick(words) for _ in self.times(most)
        )
        return "".join(pieces)

    def json(self, words=WORDS, depth=3):
        match self.below(6 if depth else 4):
            case 0:
                return self.pick(words)
            case 1:
                return self.text(words)
            case 2:
                return self.pick((*NUMBERS, *FRACTIONS, 10**30, 10**400))
            case 3:
                return self.pick((None, True, False))
            case 4:
                return [self.json(words, depth - 1) for _ in self.times(3)]
        return {self.pick(words): self.json(words, depth - 1) for _ in self.times(3)}

    def damaged(self, data, words=WORDS):
        """Text or bytes, with a few stretches cut out, doubled or replaced."""
        for _ in self.times(3):
            start = self.below(len(data) + 1)
            end, new = start + self.below(8), self.text(words) if isinstance(data, str) else self.bytes(4)
            data = data[:start] + self.pick((new, data[:0], data[start:end] * 2)) + data[end:]
        return data

    def pieces(self, data):
        """As the reads of a socket might bring it."""
        cuts = sorted(self.below(len(data) + 1) for _ in self.times(6))
        return [data[start:end] for start, end in zip([0, *cuts], [*cuts, len(data)], strict=True)]

    def fill(self, message, words=WORDS, depth=4):
        """Sets some fields of any protobuf message."""
        message.SetInParent()
        for field in message.DESCRIPTOR.fields if depth else ():
            if self.below(2):
                self.set(message, field, words, depth)
        return message

    def set(self, message, field, words=WORDS, depth=4):
        held, inner = getattr(message, field.name), field.message_type
        if inner and inner.GetOptions().map_entry:
            for _ in self.times(2):
                key, value = self._scalar(inner.fields_by_name["key"], words), inner.fields_by_name["value"]
                if value.message_type:
                    self.fill(held[key], words, depth - 1)
                else:
                    held[key] = self._scalar(value, words)
        elif inner:
            for member in [held.add() for _ in self.times(2)] if field.is_repeated else [held]:
                self.fill(member, words, depth - 1)
        elif field.is_repeated:
            held.extend([self._scalar(field, words) for _ in self.times(2)])
        else:
            setattr(message, field.name, self._scalar(field, words))

    def _scalar(self, field, words):
        if field.type == Field.TYPE_BYTES:
            return self.bytes()
        if field.type == Field.TYPE_STRING:
            return self.text(words) if self.one_in(4) else self.pick(words)
        if field.type == Field.TYPE_BOOL:
            return self.one_in(2)
        if field.type == Field.TYPE_ENUM:
            return self.pick([*field.enum_type.values_by_number, 99])
        if field.cpp_type in RANGES:
            return self.pick([number for number in NUMBERS if number in RANGES[field.cpp_type]])
        return self.pick((*FRACTIONS, float("inf"), float("nan")))
