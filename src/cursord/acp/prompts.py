"""From the blocks of an editor's prompt to a message."""

from urllib.parse import unquote, urlsplit

from acp import schema

from cursord.api.errors import Code, CursordError
from cursord.api.messages import Image, StartTurnRequest


def message(request: schema.PromptRequest) -> StartTurnRequest:
    """A mention stays in its place in the sentence, and what it embeds follows the text."""
    text, attachments = "", []
    images: list[Image] = []
    after_text = False
    for block in request.prompt:
        match block:
            case schema.TextContentBlock():
                text = _joined(text, block.text, "\n" if after_text else " ")
            case schema.ImageContentBlock():
                images.append({"mimeType": block.mime_type, "data": block.data})
            case schema.ResourceContentBlock():
                text = _joined(text, _mention(block.uri), " ")
            case schema.EmbeddedResourceContentBlock(resource=schema.TextResourceContents() as resource):
                text = _joined(text, _mention(resource.uri), " ")
                attachments.append(f'<attachment of="{_mention(resource.uri)}">\n{resource.text}\n</attachment>')
            case schema.EmbeddedResourceContentBlock(resource=schema.BlobResourceContents() as blob):
                images.append({"mimeType": blob.mime_type or "application/octet-stream", "data": blob.blob})
            case _:
                raise CursordError(Code.INVALID_ARGUMENT, f"Cursor takes no {block.type}. Send text or pictures.")
        after_text = isinstance(block, schema.TextContentBlock)
    return {"text": "\n\n".join([text, *attachments]), "images": images}


def _mention(uri: str) -> str:
    """The model's tools take paths, not file URLs. A fragment names the selected lines."""
    if not uri.startswith("file:///"):
        return uri
    parts = urlsplit(uri)
    return unquote(parts.path) + (f"#{parts.fragment}" if parts.fragment else "")


def _joined(text: str, more: str, gap: str) -> str:
    return text + more if not text or text[-1].isspace() or more[:1].isspace() else text + gap + more
