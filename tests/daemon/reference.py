"""Writes docs/reference/api.md from control.proto: `python -m tests.daemon.reference`."""

import tempfile
from pathlib import Path

from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorSet
from grpc_tools import protoc

from cursord.api.errors import Code
from cursord.api.exits import exit_code
from cursord.control.grpc_status import STATUS

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs/reference/api.md"
MARK = "<!-- The rest is generated, but for the meanings above: python -m tests.daemon.reference -->\n"
MESSAGES, SERVICES, MEMBERS, ENUMS = 4, 6, 2, 4  # Steps of a path to a comment, which are descriptor.proto's numbers.


def page():
    file = parsed()
    comments = {tuple(at.path): " ".join(at.leading_comments.split()) for at in file.source_code_info.location}
    written = PAGE.read_text().partition(MARK)[0]
    parts = [MARK, "## Methods\n", methods(file, comments), "## Messages\n"]
    for index, message in enumerate(file.message_type):
        parts += describe(message, comments, (MESSAGES, index))
    return "".join(map(with_statuses, written.splitlines(keepends=True))) + "\n".join(parts)


def parsed():
    with tempfile.NamedTemporaryFile() as out:
        includes = [f"-I{ROOT / 'proto'}", f"-I{Path(protoc.__file__).parent / '_proto'}"]
        options = ["--include_source_info", f"--descriptor_set_out={out.name}"]
        assert protoc.main(["protoc", *includes, *options, "cursord/v1/control.proto"]) == 0
        return FileDescriptorSet.FromString(Path(out.name).read_bytes()).file[0]


def with_statuses(line):
    """Fills in the last two cells of an error code's row."""
    cells = [cell.strip() for cell in line.split("|")]
    if len(cells) < 3 or not (code := Code.__members__.get(cells[1].strip("`"))):
        return line
    return f"| `{code}` | {cells[2]} | {STATUS[code].name} | {exit_code(code).value} |\n"


def methods(file, comments):
    rows = [
        (
            f"`{rpc.name}`",
            link(rpc.input_type),
            "stream of " * rpc.server_streaming + link(rpc.output_type),
            comments[SERVICES, 0, MEMBERS, index],
        )
        for index, rpc in enumerate(file.service[0].method)
    ]
    return table(("Method", "Params", "Result", "What it does"), rows)


def describe(message, comments, path):
    yield f"### {message.name}\n"
    if comments[path]:
        yield escaped(comments[path]) + "\n"
    rows = [
        (f"`{field.json_name}`", kind(field, message), comments[*path, MEMBERS, index])
        for index, field in enumerate(message.field)
    ]
    yield table(("Field", "Type", "Notes"), rows) if rows else "No fields.\n"
    for number, enum in enumerate(message.enum_type):
        values = [(f"`{v.name}`", comments[*path, ENUMS, number, MEMBERS, i]) for i, v in enumerate(enum.value)]
        yield table((enum.name, "Notes"), values)


def kind(field, message):
    for entry in message.nested_type:
        if field.type_name.endswith(f".{entry.name}"):
            return f"map to {kind(entry.field[1], entry)}"
    single = link(field.type_name) if field.type_name else FieldDescriptorProto.Type.Name(field.type)[5:].lower()
    if field.label == field.LABEL_REPEATED:
        return f"list of {single}"
    if field.proto3_optional:
        return f"optional {single}"
    return f"{single}, one of {message.oneof_decl[field.oneof_index].name}" if field.HasField("oneof_index") else single


def link(type_name):
    if type_name == ".google.protobuf.Struct":
        return "object"
    names = type_name.removeprefix(".cursord.v1.").split(".")
    return f"[{names[-1]}](#{names[0].lower()})"


def table(header, rows):
    return "".join(f"| {' | '.join(map(escaped, row))} |\n" for row in (header, ["---"] * len(header), *rows))


def escaped(text):
    return text.replace("<", "&lt;").replace("|", "\\|").replace("__", "\\_\\_")


if __name__ == "__main__":
    PAGE.write_text(page())
