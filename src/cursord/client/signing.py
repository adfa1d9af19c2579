"""The local secret without which nothing in the inbox can be answered. It never crosses the socket."""

import contextlib
import hashlib
import hmac
import os
import tempfile

from cursord.api import paths
from cursord.api.errors import Code, CursordError
from cursord.api.items import ID_DIGITS
from cursord.api.messages import AnswerItemRequest, InboxItem, ItemAnswer

KEY_BYTES = 32


class InboxKey:
    """This machine's key, which is made on first use. Raises STORAGE if its file cannot be read or made."""

    def __init__(self) -> None:
        path = paths.inbox_key_file()
        try:
            if not os.path.exists(path):
                _create(path)
            with open(path, "rb") as file:
                self._secret = file.read()
        except OSError as error:
            raise CursordError(Code.STORAGE, f"Cannot use {path}: {error.strerror}. Put that right.") from None
        if len(self._secret) < KEY_BYTES:
            raise CursordError(Code.STORAGE, f"{path} is damaged. Delete it, and a new one is made.")

    def locked(self, item: InboxItem) -> InboxItem:
        """The item with the `lock` and `id` that belong to its content."""
        lock = hashlib.sha256(self._token(item).encode()).hexdigest()
        return {**item, "id": lock[:ID_DIGITS], "lock": lock}

    def fits(self, item: InboxItem) -> bool:
        """Whether the item was posted under this key, with exactly this content."""
        return self.locked(item) == item

    def sign(self, item: InboxItem, answer: ItemAnswer) -> AnswerItemRequest:
        addressed: ItemAnswer = {**answer, "id": item["id"], "callId": item["callId"]}
        return {"answer": {**addressed, "proof": self._proof(item, answer)}, "token": self._token(item)}

    def proves(self, item: InboxItem, answer: ItemAnswer) -> bool:
        return hmac.compare_digest(answer.get("proof", "").encode(), self._proof(item, answer).encode())

    def mac(self, *fields: str | bool | int) -> str:
        """Each field is written after its length, so that no two lists of fields give the same bytes."""
        texts = (field if isinstance(field, str) else str(int(field)) for field in fields)
        encoded = (text.encode(errors="replace") for text in texts)  # As the request to the daemon encodes them.
        return hmac.new(self._secret, b"".join(b"%d:%s" % (len(data), data) for data in encoded), "sha256").hexdigest()

    def _token(self, item: InboxItem) -> str:
        fields: list[str | bool | int] = [item.get("callId", ""), item.get("kind", ""), item.get("title", "")]
        fields += [item.get("detail", ""), item.get("isDiff", False), item.get("scope", ""), item.get("basis", "")]
        for question in item.get("questions", []):
            options = question.get("options", [])
            fields += [question.get("id", ""), question.get("prompt", ""), question.get("multiple", False)]
            fields.append(len(options))
            for option in options:
                fields += [option.get("id", ""), option.get("label", "")]
        return self.mac("token", *fields)

    def _proof(self, item: InboxItem, answer: ItemAnswer) -> str:
        fields: list[str | bool | int] = [answer.get("approved", False), answer.get("remember", False)]
        fields += [answer.get("text", ""), answer.get("by", "")]
        for choice in answer.get("choices", []):
            picked = choice.get("optionIds", [])
            fields += [choice.get("questionId", ""), choice.get("text", ""), len(picked), *picked]
        return self.mac("proof", self._token(item), *fields)


def _create(path: str) -> None:
    """Several clients may get here at once. The link lets one of them win, with a file that is whole."""
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=os.path.dirname(path), prefix=".inbox.key.") as draft:  # Its mode is 0600.
        draft.write(os.urandom(KEY_BYTES).hex().encode())
        draft.flush()
        os.fsync(draft)
        with contextlib.suppress(FileExistsError):
            os.link(draft.name, path)
